// The loops that run for every character and word. Each C file belongs to the Python file of the
// same name. After a change, run `python -m bipol_metric.text.kernel.build`.

#include <stdint.h>
#include <wasm_simd128.h>

// Python hands over the arguments in memory, since each one that is passed costs 30 microseconds.
// Every array has 64 bytes to spare after its end.
#define EXPORTED(name, ...) \
  typedef struct { __VA_ARGS__; } name##_arguments; \
  __attribute__((export_name(#name))) u32 name(const name##_arguments *restrict given)

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef struct { u32 start, end; } Span;
