#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

// PoCL has SVM atomics, but not the scope that takes in the host. On a CPU, the device's does.
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_scope_all_devices)
#define WITH_HOST memory_scope_all_svm_devices
#else
#define WITH_HOST memory_scope_device
#endif

// Laid out as in concurrent_insert.cpp. OpenCL C has no atomic pointers, so links are integers.
typedef struct {
  atomic_uintptr_t children[2];
  uint key;
} node;

// Hangs each of the nodes on the first empty link that its key leads to.
kernel void insert(global node* root, global node* nodes, uint count) {
  if (get_global_id(0) >= count) {
    return;
  }
  global node* fresh = &nodes[get_global_id(0)];
  for (global node* at = root;;) {
    uintptr_t child = 0;
    if (atomic_compare_exchange_strong_explicit(&at->children[fresh->key >= at->key], &child,
                                                (uintptr_t)fresh, memory_order_acq_rel,
                                                memory_order_acquire, WITH_HOST)) {
      return;
    }
    at = (global node*)child;
  }
}
