// The loops that run for every character and word. What a character means is decided in Python.
// After a change, run `python -m bipol_metric.text.kernel.build`.

#include <stdint.h>
#include <wasm_simd128.h>

// Python hands over the arguments in memory, since each one that is passed costs 30 microseconds.
#define EXPORTED(name, ...) \
  typedef struct { __VA_ARGS__; } name##_arguments; \
  __attribute__((export_name(#name))) u32 name(const name##_arguments *restrict given)

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

// splitter.py has the same kinds and layouts.
enum { UNLEARNT, LETTER, SPACE, ALONE, IGNORED, HYPHEN, LINE_END, HARD };
typedef struct { u8 spelling[4], size, kind, unused[2]; } Rule;
typedef struct { u32 start, end; } Span;
typedef struct { u32 start, characters; } Text;
typedef struct { Span bytes, characters; } Word;
typedef struct {
  // The ASCII letters that are spelt in lower case: bit `code >> 4` of byte `code & 15`.
  u8 plain_letters[16];
  Rule *rules;  // by code point
  u64 *keys;    // by place
  u32 *slots;   // places, by their keys' first bits
  u32 slot_bits;
  u32 trimmed;          // a byte to drop once from each end of a word, or 0
  float *salience;      // if given, an unknown word stands in for a part of it
  u32 shortest_part, longest_part;
} Splitter;

EXPORTED(source_checksum, u32 unused) { return (void)given, SOURCE_CHECKSUM; }

// Looking words up. Every array has 64 bytes to spare after its end.

static u64 eight_bytes(const u8 *bytes) {
  u64 value;
  __builtin_memcpy(&value, bytes, 8);
  return value;
}

static u64 key_of(const u8 *word, u32 size) {
  const u64 odd = 0x9E3779B97F4A7C15;
  u64 key = size * 0xD6E8FEB86659FD93;
  for (; size > 8; word += 8, size -= 8) {
    key = (key ^ eight_bytes(word)) * odd;
    key ^= key >> 29;
  }
  return (key ^ (eight_bytes(word) & ~0ULL >> (64 - 8 * size))) * odd;
}

static u32 *slot_of(const Splitter *self, u64 key) {
  u32 at = key >> (64 - self->slot_bits), last = (1 << self->slot_bits) - 1;
  while (self->slots[at] && self->keys[self->slots[at]] != key) at = (at + 1) & last;
  return &self->slots[at];
}

static u32 place_of(const Splitter *self, const u8 *word, u32 size) {
  return *slot_of(self, key_of(word, size));
}

EXPORTED(index_words, Splitter *self; const u8 *data; const Span *words; u32 count) {
  Splitter *self = given->self;
  for (u32 place = 1; place < given->count; place++) {
    Span word = given->words[place];
    if (word.start == word.end) continue;
    self->keys[place] = key_of(given->data + word.start, word.end - word.start);
    *slot_of(self, self->keys[place]) = place;
  }
  return 0;
}

__attribute__((noinline)) static u32 stand_in(const Splitter *self, const u8 *word, u32 size) {
  u32 start = 0, end = 0;
  u32 part = size - 1 < self->longest_part ? size - 1 : self->longest_part;
  for (; part >= self->shortest_part; part--) {
    if (!start) start = place_of(self, word, part);
    if (!end) end = place_of(self, word + size - part, part);
  }
  return !start || (end && self->salience[end] > self->salience[start]) ? end : start;
}

// Splitting texts.

static inline u32 next_code_point(const u8 **at) {
  u32 lead = *(*at)++;
  if (__builtin_expect(lead < 0x80, 1)) return lead;
  u32 more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3, code = lead & 0x3F >> more;
  while (more--) code = code << 6 | (*(*at)++ & 0x3F);
  return code;
}

// Lists the characters beyond ASCII that have no rule yet.
EXPORTED(list_unlearnt, Rule *rules; const u8 *data; u32 size; u32 *codes) {
  u32 count = 0;
  for (const u8 *at = given->data, *end = at + given->size; at < end;) {
    if (!(eight_bytes(at) & 0x8080808080808080)) {
      at += 8;
      continue;
    }
    u32 code = next_code_point(&at);
    if (given->rules[code].kind == UNLEARNT) {
      given->rules[code].kind = HARD;
      given->codes[count++] = code;
    }
  }
  return count;
}

// Copies up to 16 plain letters in lower case, and returns their number.
static inline u32 copy_plain_letters(v128_t plain_letters, const u8 *from, u8 *to) {
  const v128_t bits = wasm_u8x16_const(1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0);
  v128_t bytes = wasm_v128_load(from);
  v128_t is_plain = wasm_i8x16_swizzle(plain_letters, bytes & wasm_u8x16_splat(15)) &
                    wasm_i8x16_swizzle(bits, wasm_u8x16_shr(bytes, 4));
  v128_t is_upper = wasm_i8x16_gt(bytes, wasm_i8x16_splat('A' - 1)) &
                    wasm_i8x16_lt(bytes, wasm_i8x16_splat('Z' + 1));
  wasm_v128_store(to, bytes | (is_upper & wasm_u8x16_splat('a' - 'A')));
  return __builtin_ctz(wasm_i8x16_bitmask(wasm_i8x16_eq(is_plain, wasm_u8x16_splat(0))) | 1 << 16);
}

// Spells a text's words into `spelt`. Returns the end of `words`, or 0 for a hard character.
__attribute__((noinline)) static Word *cut(const Splitter *self, const u8 *at, u32 characters,
                                           u8 *spelt, Word *words) {
  const Rule *rules = self->rules;
  const v128_t plain_letters = wasm_v128_load(self->plain_letters);
  u32 size = 0, character = 0, first_byte = 0, first_character = 0;
  const Word *after_line_end = 0;
  for (;; character++) {
    u32 letters = copy_plain_letters(plain_letters, at, spelt + size);
    if (character + letters >= characters) break;
    at += letters, size += letters, character += letters;
    const Rule *rule = &rules[next_code_point(&at)];
    u32 kind = rule->kind;
    if (kind != LETTER) {
      if (kind == IGNORED) continue;
      if (kind == HARD) return 0;
      int ends_a_word = size > first_byte;
      *words = (Word){{first_byte, size}, {first_character, character}};
      words += ends_a_word;
      first_byte = size;
      first_character = character + 1;
      if (kind == SPACE) continue;
      if (kind == LINE_END) {  // only an empty line counts, as a word that is one line end
        if (words == after_line_end) {
          spelt[size] = '\n';
          *words++ = (Word){{size, first_byte = size + 1}, {character, character + 1}};
          size++;
        }
        after_line_end = words;
        continue;
      }
      if (kind == HYPHEN && ends_a_word && character + 1 < characters) {  // between letters, it is a space
        const u8 *following = at;
        if (rules[next_code_point(&following)].kind == LETTER) continue;
      }
      first_byte += rule->size;
      *words++ = (Word){{size, first_byte}, {character, character + 1}};
    }
    __builtin_memcpy(spelt + size, rule->spelling, 4);
    size += rule->size;
  }
  size += characters - character;
  *words = (Word){{first_byte, size}, {first_character, characters}};
  return words + (size > first_byte);
}

__attribute__((noinline)) static Word *trim(u8 byte, const u8 *spelt, Word *words, Word *end) {
  Word *kept = words;
  for (; words < end; words++) {
    Span bytes = words->bytes;
    bytes.start += spelt[bytes.start] == byte;
    bytes.end -= spelt[bytes.end - 1] == byte;
    kept->bytes = bytes;
    kept += bytes.start < bytes.end;
  }
  return kept;
}

// Returns the words' sketch: one bit for each, chosen by its key.
__attribute__((noinline)) static u64 look_up(const Splitter *self, const u8 *spelt,
                                             const Word *words, u32 count, u64 *keys, u32 *places) {
  const u32 *slots = self->slots, shift = 64 - self->slot_bits;
  const u64 *known = self->keys;
  u64 sketch = 0;
  // With no branch on what is loaded, the processor waits for many slots at once.
  for (u32 at = 0; at < count; at++) {
    keys[at] = key_of(spelt + words[at].bytes.start, words[at].bytes.end - words[at].bytes.start);
    places[at] = slots[keys[at] >> shift];
    sketch |= 1ULL << (keys[at] >> 58);
  }
  for (u32 at = 0; at < count; at++) {
    u64 difference = (known[places[at]] ^ keys[at]) * (places[at] != 0);
    if (__builtin_expect(difference != 0, 0)) places[at] = *slot_of(self, keys[at]);
  }
  for (u32 at = 0; self->salience && at < count; at++) {
    Span bytes = words[at].bytes;
    if (!places[at]) places[at] = stand_in(self, spelt + bytes.start, bytes.end - bytes.start);
  }
  return sketch;
}

// Gives each word's place. Every text ends in one more place, 0, which is all that a hard one gets.
// Returns the number of places.
EXPORTED(split, const Splitter *self; const u8 *data; const Text *texts; u32 count;
         u8 *spelt; Word *words; u64 *keys;  // room to work in
         u32 *firsts; u8 *is_hard; u32 *places; Span *offsets; u64 *sketches) {
  const Splitter *self = given->self;
  u8 *spelt = given->spelt;
  Word *words = given->words;
  u32 done = 0;
  for (u32 index = 0; index < given->count; index++) {
    Text text = given->texts[index];
    Word *end = cut(self, given->data + text.start, text.characters, spelt, words);
    given->is_hard[index] = !end;
    if (end && self->trimmed) end = trim(self->trimmed, spelt, words, end);
    u32 found = end ? end - words : 0;
    given->sketches[index] = look_up(self, spelt, words, found, given->keys, given->places + done);
    for (u32 at = 0; given->offsets && at < found; at++)
      given->offsets[done + at] = words[at].characters;
    given->firsts[index] = done;
    given->places[done + found] = 0;
    done += found + 1;
  }
  return given->firsts[given->count] = done;
}

// Pooling vectors.

enum { LANES = 64 };
typedef int8_t Lanes __attribute__((vector_size(LANES), aligned(1)));
typedef int16_t Sums __attribute__((vector_size(2 * LANES)));
typedef double Doubles __attribute__((vector_size(8 * LANES)));

// For each window of up to 256 rows: the means, the maxima, and a number that is left unwritten.
EXPORTED(pool, const int8_t *vectors; u32 width; const u32 *rows; const Span *windows; u32 count;
         double *pooled) {
  const int8_t *vectors = given->vectors;
  const u32 width = given->width;
  for (u32 index = 0; index < given->count; index++) {
    Span window = given->windows[index];
    const u32 *first = given->rows + window.start, *end = given->rows + window.end;
    double *pooled = given->pooled + index * (2 * width + 1);
    for (u32 column = 0; column < width; column += LANES) {
      Sums total = {0};
      Lanes highest = *(const Lanes *)(vectors + *first * width + column);
      for (const u32 *row = first; row < end; row++) {
        Lanes values = *(const Lanes *)(vectors + *row * width + column);
        total += __builtin_convertvector(values, Sums);
        highest = __builtin_elementwise_max(highest, values);
      }
      Doubles means = __builtin_convertvector(total, Doubles) / (double)(end - first);
      Doubles maxima = __builtin_convertvector(highest, Doubles);
      u32 size = sizeof(double) * (width - column < LANES ? width - column : LANES);
      __builtin_memcpy(pooled + column, &means, size);
      __builtin_memcpy(pooled + width + column, &maxima, size);
    }
  }
  return 0;
}
