// WEIGHT is a define of the program.
int weighted_sum(int a, int b) { return a + WEIGHT * b; }
