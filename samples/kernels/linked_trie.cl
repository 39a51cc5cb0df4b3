// Laid out as in linked_trie.cpp.
typedef struct node {
  global const struct node* child;
  global const struct node* sibling;
  uint count;
  char letter;
} node;

// Query i is the text from starts[i] up to starts[i + 1].
kernel void count_words(global const node* root, global const char* text,
                        global const ulong* starts, global uint* counts, uint queries) {
  const size_t i = get_global_id(0);
  if (i >= queries) {
    return;
  }
  global const node* at = root;
  for (ulong position = starts[i]; at && position < starts[i + 1]; ++position) {
    at = at->child;
    while (at && at->letter != text[position]) {
      at = at->sibling;
    }
  }
  counts[i] = at ? at->count : 0;
}
