// Hashes: Nettle's, SHAKE on Nettle's permutation, and libb2's BLAKE2, behind one description.
#pragma once

#include <nettle/nettle-meta.h>

#include "interp/objects/native.h"

namespace stockade::py {

// A hash in progress. It holds no pointer into the heap, and is copied by assignment.
struct Digester {
  static constexpr size_t kLongestDigest = 64;
  static constexpr size_t kLargestBlock = 168;
  static constexpr size_t kLargestContext = 384;

  const nettle_hash* algorithm;
  size_t digest_size;  // 0 if the caller chooses it, as for SHAKE
  alignas(16) uint8_t context[kLargestContext];

  static Digester start(const nettle_hash& algorithm);
  void add(Vm& vm, ByteView bytes);
  // Writes digest_size bytes, after which the state is spent.
  ByteView finish(uint8_t (&digest)[kLongestDigest]);
};

// Null if there is none. Names are hashlib's, in either case, or OpenSSL's ("SHA-256").
const nettle_hash* find_algorithm(const Str& name);
Span<const nettle_hash* const> all_algorithms();

extern const nettle_hash kShake128, kShake256, kBlake2b, kBlake2s;
// Fills `output` from a SHAKE, whose state is then spent.
void squeeze(Vm& vm, Digester& shake, Span<uint8_t> output);

struct Hash : Object {
  static Type klass;
  Digester digester;

  // `type` is or extends klass.
  static Result<Hash*> of(Vm& vm, Type& type, const Digester& digester, Optional<Value> data);
};

// The bytes of something to hash. A str gets hashlib's own advice.
Result<ByteView> hashable_bytes(Vm& vm, Value data);

extern Type unsupported_digest_error;
// From a name, or one of hashlib's constructors.
Result<const nettle_hash*> algorithm_of(Vm& vm, Value digest);

}  // namespace stockade::py
