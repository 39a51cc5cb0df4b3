// The least that any search does: read the query, read one random word, write the answer.
kernel void gather(global const uint* table, uint size, uint multiplier, global const uint* queries,
                   global uint* answers, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) {
    answers[i] = table[mul_hi((queries[i] + (uint)i) * multiplier, size)];
  }
}

typedef struct tree_node {
  global const struct tree_node* left;
  global const struct tree_node* right;
  uint key;
  uint row;
} tree_node;

kernel void pointer_bst_find(global const tree_node* root, global const uint* queries,
                             global uint* answers, uint count) {
  const size_t i = get_global_id(0);
  if (i < count) {
    const uint key = queries[i];
    global const tree_node* node = root;
    while (node && node->key != key) {
      node = key < node->key ? node->left : node->right;
    }
    answers[i] = node ? node->row : UINT_MAX;
  }
}
