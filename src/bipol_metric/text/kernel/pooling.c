#include "kernel.h"

enum { PARTS = 4, LANES = 16 * PARTS };

static inline void store_eight(double *to, v128_t shorts, double divisor) {
  v128_t low = wasm_i32x4_extend_low_i16x8(shorts), high = wasm_i32x4_extend_high_i16x8(shorts);
  v128_t pairs[] = {low, wasm_i64x2_shuffle(low, low, 1, 1), high,
                    wasm_i64x2_shuffle(high, high, 1, 1)};
#pragma unroll
  for (u32 pair = 0; pair < 4; pair++) {
    v128_t doubles = wasm_f64x2_convert_low_i32x4(pairs[pair]);
    wasm_v128_store(to + 2 * pair, wasm_f64x2_div(doubles, wasm_f64x2_splat(divisor)));
  }
}

// For each window of up to 256 rows: the means, the maxima, and a number that is left unwritten.
// `width` is a multiple of LANES.
EXPORTED(pool, const int8_t *vectors; u32 width; const u32 *rows; const Span *windows; u32 count;
         double *pooled) {
  const int8_t *vectors = given->vectors;
  const u32 width = given->width;
  u32 touched = 0;
  for (u32 index = 0; index < given->count; index++) {
    Span window = given->windows[index];
    const u32 *first = given->rows + window.start, *end = given->rows + window.end;
    double *pooled = given->pooled + index * (2 * width + 1);
    // WebAssembly cannot prefetch, but in so short a loop the processor waits for many rows at once.
    for (const u32 *row = first; row < end; row++) touched += vectors[*row * width];
    for (u32 column = 0; column < width; column += LANES) {
      v128_t low[PARTS] = {0}, high[PARTS] = {0}, highest[PARTS];
#pragma unroll
      for (u32 part = 0; part < PARTS; part++) highest[part] = wasm_i8x16_splat(INT8_MIN);
      for (const u32 *row = first; row < end; row++) {
        const int8_t *vector = vectors + *row * width + column;
#pragma unroll
        for (u32 part = 0; part < PARTS; part++) {
          const int8_t *values = vector + 16 * part;
          low[part] = wasm_i16x8_add(low[part], wasm_i16x8_load8x8(values));
          high[part] = wasm_i16x8_add(high[part], wasm_i16x8_load8x8(values + 8));
          highest[part] = wasm_i8x16_max(highest[part], wasm_v128_load(values));
        }
      }
#pragma unroll
      for (u32 part = 0; part < PARTS; part++) {
        double *means = pooled + column + 16 * part, *maxima = means + width;
        store_eight(means, low[part], end - first);
        store_eight(means + 8, high[part], end - first);
        store_eight(maxima, wasm_i16x8_extend_low_i8x16(highest[part]), 1);
        store_eight(maxima + 8, wasm_i16x8_extend_high_i8x16(highest[part]), 1);
      }
    }
  }
  return touched;
}
