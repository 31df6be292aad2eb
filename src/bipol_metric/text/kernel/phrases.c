#include "kernel.h"

// phrases.py has the same layouts.
typedef struct { Span edges, claims; } Node;
typedef struct { u32 code, node; } Edge;
typedef struct { u32 axis, rank, before, after; } Claim;
typedef struct { u32 token, code; } Part;
typedef struct { u32 first, last, claim; } Found;
typedef struct {
  const u32 *roots;  // by code: a node, or 0
  const u8 *roles;   // by code
  const Node *nodes;
  const Edge *edges;  // a node's are sorted
  const Claim *claims;
  // Each is a set that sums up how its rows begin, their number, and the rows: sets, and then 0.
  const u32 *contexts;
  const u8 *holds;      // by set and code
  u32 code_count;
} Phrases;
typedef struct {
  const Phrases *self;
  const u32 *codes;
  u32 count;
  u32 *taken;  // by token: the last axis that took it, plus 1
  Found *found, *limit;
} Search;

// A word is a phrase by itself, starts a longer one, or comes after another word in one.
enum { WHOLE = 1, STARTS = 2, GOES_ON = 4 };
enum { WON = 1u << 31, OUT_OF_ROOM = ~0u };

static u32 child(const Phrases *self, u32 node, u32 code) {
  Span edges = self->nodes[node].edges;
  while (edges.start < edges.end) {
    u32 middle = (edges.start + edges.end) / 2;
    if (self->edges[middle].code == code) return self->edges[middle].node;
    if (self->edges[middle].code < code) edges.start = middle + 1;
    else edges.end = middle;
  }
  return 0;
}

// The stream ends in a text's end, which so also stands before the first text.
static inline int next_is_in(const Search *search, u32 set, u32 *at, int step) {
  *at += step;
  *at = *at == search->count ? 0 : *at == ~0u ? search->count - 1 : *at;
  return search->self->holds[set * search->self->code_count + search->codes[*at]];
}

static int fits(const Search *search, u32 context, u32 edge, int step) {
  const u32 *set = search->self->contexts + context;
  u32 at = edge;
  if (!next_is_in(search, *set++, &at, step)) return 0;
  for (u32 rows = *set++; rows--; set++) {
    for (at = edge; *set && next_is_in(search, *set, &at, step);) set++;
    if (!*set) return 1;
    while (*set) set++;
  }
  return 0;
}

// Adds the node's claims that have their contexts. Returns whether there were any.
static int add_claims(Search *search, u32 node, u32 first, u32 last) {
  const Found *before = search->found;
  Span claims = search->self->nodes[node].claims;
  for (u32 at = claims.start; at < claims.end && search->found < search->limit; at++) {
    Claim claim = search->self->claims[at];
    if ((!claim.after || fits(search, claim.after, last, 1)) &&
        (!claim.before || fits(search, claim.before, first, -1)))
      *search->found++ = (Found){first, last, at};
  }
  return search->found > before;
}

// Keeps the rivals that get all their tokens, when they take them by rank and then from the left.
static void settle(Search *search, Found *rivals, u32 reach) {
  for (u32 at = rivals->first; at <= reach; at++) search->taken[at] = 0;
  const Claim *claims = search->self->claims;
  for (u32 rank = 0, next; rank != ~0u; rank = next) {
    next = ~0u;
    for (Found *rival = rivals; rival < search->found; rival++) {
      Claim claim = claims[rival->claim & ~WON];
      if (claim.rank > rank && claim.rank < next) next = claim.rank;
      if (claim.rank != rank) continue;
      u32 at = rival->first;
      while (at <= rival->last && search->taken[at] != claim.axis + 1) at++;
      if (at <= rival->last) continue;
      for (at = rival->first; at <= rival->last; at++) search->taken[at] = claim.axis + 1;
      rival->claim |= WON;
    }
  }
  Found *kept = rivals;
  for (Found *rival = rivals; rival < search->found; rival++)
    if (rival->claim & WON) *kept++ = (Found){rival->first, rival->last, rival->claim & ~WON};
  search->found = kept;
}

// Returns the number of claims that win, which come in the order of their first tokens.
// `parts` are sorted by token, and end in one that is past the last.
EXPORTED(find_phrases, const Phrases *self; const u32 *codes; u32 count; const Part *parts;
         u32 *taken; Found *found; u32 room) {
  const Phrases *self = given->self;
  const u32 *codes = given->codes, *roots = self->roots, count = given->count;
  const u8 *roles = self->roles;
  const Part *part = given->parts;
  Search search = {self, codes, count, given->taken, given->found, given->found + given->room};
  Found *rivals = search.found;
  for (u32 first = 0, reach = 0;; first++) {
    const u32 stop = part->token < count ? part->token : count - (count > 0);
    while (first < stop && !(roles[codes[first]] & (WHOLE | (roles[codes[first + 1]] >> 1 & STARTS))))
      first++;
    if (first > reach || first == count) {  // nothing from here on overlaps the rivals
      if (search.found - rivals > 1) settle(&search, rivals, reach);
      rivals = search.found;
    }
    if (first == count) return search.found - given->found;
    if (reach < first) reach = first;
    for (; part->token == first; part++) add_claims(&search, roots[part->code], first, first);
    for (u32 node = roots[codes[first]], last = first; node;) {
      if (add_claims(&search, node, first, last) && reach < last) reach = last;
      last++;
      node = last < count && roles[codes[last]] & GOES_ON ? child(self, node, codes[last]) : 0;
    }
    if (search.found == search.limit) return OUT_OF_ROOM;
  }
}
