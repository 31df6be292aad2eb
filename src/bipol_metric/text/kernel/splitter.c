#include "kernel.h"

// splitter.py has the same kinds and layouts.
enum { UNLEARNT, LETTER, SPACE, ALONE, IGNORED, HYPHEN, LINE_END, HARD };
typedef struct { u8 spelling[4], size, kind, unused[2]; } Rule;
typedef struct { u32 start, characters; } Text;
typedef struct { Span bytes, characters; } Word;
typedef struct {
  // The ASCII characters that are spelt as themselves, in lower case, or are plain spaces:
  // bit `code >> 4` of byte `code & 15`.
  u8 letters[16], spaces[16], alone[16];
  Rule *rules;  // by code point
  u64 *keys;    // by place
  u32 *slots;   // places, by their keys' first bits
  u32 slot_bits;
  u32 trimmed;          // a byte to drop once from each end of a word, or 0
  float *salience;      // if given, an unknown word stands in for a part of it
  u32 shortest_part, longest_part;
} Splitter;

EXPORTED(source_checksum, u32 unused) { return (void)given, SOURCE_CHECKSUM; }

// Looking words up.

static u64 eight_bytes(const u8 *bytes) {
  u64 value;
  __builtin_memcpy(&value, bytes, 8);
  return value;
}

// Only a word of over 16 bytes takes a branch.
static inline u64 key_of(const u8 *word, u32 size) {
  const u64 odd = 0x9E3779B97F4A7C15;
  u64 key = size * 0xD6E8FEB86659FD93;
  for (; __builtin_expect(size > 16, 0); word += 8, size -= 8) {
    key = (key ^ eight_bytes(word)) * odd;
    key ^= key >> 29;
  }
  static const u8 ones[32] = {[0 ... 15] = 255};
  const u8 *mask = ones + 16 - size;
  key = (key ^ (eight_bytes(word) & eight_bytes(mask))) * odd;
  return (key ^ key >> 29 ^ (eight_bytes(word + 8) & eight_bytes(mask + 8))) * odd;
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
    u32 ascii = __builtin_ctz(wasm_i8x16_bitmask(wasm_v128_load(at)) | 1 << 16);
    if (ascii == 16) {
      at += 16;
      continue;
    }
    if ((at += ascii) >= end) break;
    u32 code = next_code_point(&at);
    if (given->rules[code].kind == UNLEARNT) {
      given->rules[code].kind = HARD;
      given->codes[count++] = code;
    }
  }
  return count;
}

typedef struct { u64 letters, spaces, alone; } Plain;  // a bit for each byte

static inline u64 members(const u8 *set, v128_t low_bits, v128_t bit) {
  v128_t held = wasm_i8x16_swizzle(wasm_v128_load(set), low_bits) & bit;
  return wasm_i8x16_bitmask(wasm_i8x16_eq(held, wasm_u8x16_splat(0))) ^ 0xFFFF;
}

// Copies 64 bytes in lower case, and tells which of them need no rule.
static inline Plain copy_plain(const Splitter *self, const u8 *from, u8 *to) {
  const v128_t bits = wasm_u8x16_const(1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0);
  Plain plain = {0};
#pragma unroll
  for (u32 at = 0; at < 64; at += 16) {
    v128_t bytes = wasm_v128_load(from + at), low_bits = bytes & wasm_u8x16_splat(15);
    v128_t bit = wasm_i8x16_swizzle(bits, wasm_u8x16_shr(bytes, 4));
    plain.letters |= members(self->letters, low_bits, bit) << at;
    plain.spaces |= members(self->spaces, low_bits, bit) << at;
    plain.alone |= members(self->alone, low_bits, bit) << at;
    v128_t is_upper = wasm_i8x16_gt(bytes, wasm_i8x16_splat('A' - 1)) &
                      wasm_i8x16_lt(bytes, wasm_i8x16_splat('Z' + 1));
    wasm_v128_store(to + at, bytes | (is_upper & wasm_u8x16_splat('a' - 'A')));
  }
  return plain;
}

// Takes the whole words among the next plain bytes. Returns how many bytes those are.
static inline u32 cut_plain(Plain plain, u32 left, u32 size, u32 character, Word **words) {
  u32 taken = __builtin_ctzll(~(plain.letters | plain.spaces | plain.alone) | 1ULL << 63);
  if (left <= taken) taken = left;
  else taken = 63 - __builtin_clzll((~plain.letters & ((1ULL << taken) - 1)) << 1 | 1);
  u64 letters = plain.letters & ((1ULL << taken) - 1), alone = plain.alone & ((1ULL << taken) - 1);
  u64 starts = (letters & ~(letters << 1)) | alone, ends = (~letters & letters << 1) | alone << 1;
  for (; starts; starts &= starts - 1, ends &= ends - 1) {
    u64 span = __builtin_ctzll(starts) | (u64)__builtin_ctzll(ends) << 32;
    u64 both[] = {span + size * 0x100000001, span + character * 0x100000001};
    __builtin_memcpy((*words)++, both, sizeof both);
  }
  return taken;
}

// Spells a text's words into `spelt`. Returns the end of `words`, or 0 for a hard character.
__attribute__((noinline)) static Word *cut(const Splitter *self, const u8 *at, u32 characters,
                                           u8 *spelt, Word *words) {
  const Rule *rules = self->rules;
  u32 size = 0, character = 0, first_byte = 0, first_character = 0;
  const Word *after_line_end = 0;
  for (; character < characters; character++) {
    while (character == first_character) {  // between words
      Plain plain = copy_plain(self, at, spelt + size);
      u32 taken = cut_plain(plain, characters - character, size, character, &words);
      at += taken, first_byte = size += taken, first_character = character += taken;
      if (character == characters) return words;
      if (!taken || (plain.letters | plain.spaces | plain.alone) != ~0ULL) break;
    }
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
  u32 *doubtful = (u32 *)(keys + count), doubts = 0;  // their slot is another word's
  for (u32 at = 0; at < count; at++) {
    doubtful[doubts] = at;
    doubts += (known[places[at]] != keys[at]) & (places[at] != 0);
  }
  while (doubts--) places[doubtful[doubts]] = *slot_of(self, keys[doubtful[doubts]]);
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
