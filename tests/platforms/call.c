// Loads the library with no JVM, and has its threads multiply two matrices. A native method that succeeds
// never touches its JNI environment. The arguments are the library, and the numbers of ones, matmul and sum.
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The numbers of two dtypes.
enum { FLOAT32 = 11, FLOAT64 = 12, SIDE = 512 };

#define WORDS int64_t, int64_t, int64_t, int64_t

static void* library;

static void* find(const char* method) {
  char name[100];
  snprintf(name, sizeof name, "Java_dev_tenure_internal_bridge_%s", method);
  void* function = dlsym(library, name);
  if (!function) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  return function;
}

int main(int count, char** arguments) {
  if (count != 5) return 2;
  if (!(library = dlopen(arguments[1], RTLD_NOW))) {
    fprintf(stderr, "%s\n", dlerror());
    return 1;
  }
  int64_t (*start)(void*, void*, int64_t) = find("Native_start");
  int64_t (*call)(void*, void*, int32_t, int64_t, WORDS, WORDS, WORDS, WORDS) = find("NativeCalls_callWide");
  int64_t (*item)(void*, void*, int64_t, int32_t) = find("Native_item");
  void* unused = &library;

  start(unused, unused, 0);
  int64_t w[16] = {0};
#define CALL(number)                                                                                              \
  call(unused, unused, atoi(number), 0, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], \
       w[12], w[13], w[14], w[15])
  memcpy(w, (int64_t[16]){0, 1, FLOAT32, 2, SIDE, SIDE}, sizeof w);
  int64_t ones = CALL(arguments[2]);
  memcpy(w, (int64_t[16]){ones, ones}, sizeof w);
  int64_t product = CALL(arguments[3]);
  memcpy(w, (int64_t[16]){product}, sizeof w);
  int64_t bits = item(unused, unused, CALL(arguments[4]), FLOAT64);
  double sum;
  memcpy(&sum, &bits, sizeof sum);
  printf("The product of two matrices of ones sums to %.0f.\n", sum);
  return sum != (double)SIDE * SIDE * SIDE;
}
