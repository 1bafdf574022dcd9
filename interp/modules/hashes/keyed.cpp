// The keyed part of `_hashlib`: HMAC (RFC 2104) and PBKDF2 (RFC 8018), over any fixed-size hash.
#include <algorithm>

#include "interp/modules/hashes/hash.h"
#include "interp/objects/binary/hex.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

struct Authenticator {
  Digester inner;
  Digester outer;

  // The state is then spent.
  ByteView finish(Vm& vm, uint8_t (&digest)[Digester::kLongestDigest]) {
    outer.add(vm, inner.finish(digest));
    return outer.finish(digest);
  }
};

Result<Authenticator> start(Vm& vm, ByteView key, Value digest) {
  Digester blank = Digester::start(*TRY(algorithm_of(vm, digest)));
  if (blank.digest_size == 0) {
    return raise(vm, exc::ValueError, "{} has no fixed digest size", blank.algorithm->name);
  }
  size_t block_size = blank.algorithm->block_size;
  uint8_t short_key[Digester::kLongestDigest];
  if (key.size() > block_size) {
    Digester shortener = blank;
    shortener.add(vm, key);
    key = shortener.finish(short_key);
  }
  auto padded_with = [&](uint8_t pad) {
    uint8_t block[Digester::kLargestBlock];
    for (size_t i = 0; i < block_size; ++i) block[i] = pad ^ (i < key.size() ? key[i] : 0);
    Digester digester = blank;
    digester.add(vm, {block, block_size});
    return digester;
  };
  return Authenticator{padded_with(0x36), padded_with(0x5C)};
}

struct Hmac : Object {
  static Type klass;
  Authenticator state;

  static Hmac* of(Vm& vm, const Authenticator& state) {
    auto* hmac = make<Hmac>(vm, 0, Contents::Data);
    hmac->state = state;
    return hmac;
  }
};

Status update(Vm& vm, Hmac& self, Value data) {
  self.state.inner.add(vm, TRY(hashable_bytes(vm, data)));
  return {};
}

Bytes* digest(Vm& vm, Hmac& self) {
  uint8_t bytes[Digester::kLongestDigest];
  return Bytes::of(vm, Authenticator(self.state).finish(vm, bytes));
}

Result<Str*> hexdigest(Vm& vm, Hmac& self) { return to_hex(vm, digest(vm, self)->bytes()); }
Hmac* copy(Vm& vm, Hmac& self) { return Hmac::of(vm, self.state); }
Str* name(Vm& vm, Hmac& self) { return message(vm, "hmac-{}", self.state.inner.algorithm->name); }
size_t digest_size(Vm&, Hmac& self) { return self.state.inner.digest_size; }
unsigned block_size(Vm&, Hmac& self) { return self.state.inner.algorithm->block_size; }

constexpr Member kMembers[] = {
    method<update>("update", "msg"),
    method<digest>("digest"),
    method<hexdigest>("hexdigest"),
    method<copy>("copy"),
    property<name>("name"),
    property<digest_size>("digest_size"),
    property<block_size>("block_size"),
};

Type Hmac::klass{{.name = "_hashlib.HMAC", .layout = layout_of<Hmac>(), .members = kMembers}};

Result<Hmac*> hmac_new(Vm& vm, Buffer key, OrNone<Value> data, Optional<Value> algorithm) {
  if (!algorithm.given) return raise(vm, exc::TypeError, "Missing required parameter 'digestmod'.");
  Hmac* hmac = Hmac::of(vm, TRY(start(vm, key.bytes, algorithm.value)));
  if (data.given) TRY(update(vm, *hmac, data.value));
  return hmac;
}

Result<Bytes*> hmac_digest(Vm& vm, Buffer key, Buffer data, Value algorithm) {
  Authenticator state = TRY(start(vm, key.bytes, algorithm));
  state.inner.add(vm, data.bytes);
  uint8_t bytes[Digester::kLongestDigest];
  return Bytes::of(vm, state.finish(vm, bytes));
}

Result<Bytes*> pbkdf2_hmac(Vm& vm, Str& name, Buffer password, Buffer salt, int iterations,
                           OrNone<int> key_size) {
  const Authenticator keyed = TRY(start(vm, password.bytes, name));
  if (iterations < 1) return raise(vm, exc::ValueError, "iteration value must be greater than 0.");
  if (key_size.value_or(1) < 1)
    return raise(vm, exc::ValueError, "key length must be greater than 0.");
  size_t step = keyed.inner.digest_size;
  Bytes* key = Bytes::blank(vm, key_size.given ? key_size.value : step);
  Authenticator salted = keyed;
  salted.inner.add(vm, salt.bytes);
  for (size_t at = 0; at < key->size(); at += step) {
    Span<uint8_t> block = key->bytes().window(at, std::min(step, key->size() - at));
    uint32_t number = __builtin_bswap32(at / step + 1);
    ByteView link{reinterpret_cast<const uint8_t*>(&number), sizeof number};
    uint8_t bytes[Digester::kLongestDigest];
    for (int round = 0; round < iterations; ++round) {
      Authenticator state = round == 0 ? salted : keyed;
      state.inner.add(vm, link);
      link = state.finish(vm, bytes);
      for (size_t i = 0; i < block.size(); ++i) block[i] ^= bytes[i];
    }
  }
  return key;
}

Status initialize(Vm& vm, Module& module) {
  module.add(vm, Hmac::klass);
  return {};
}

constexpr Member kFunctions[] = {
    function<hmac_new>("hmac_new", "key, msg, digestmod"),
    function<hmac_digest>("hmac_digest", "key, msg, digest"),
    function<pbkdf2_hmac>("pbkdf2_hmac", "hash_name, password, salt, iterations, dklen"),
};

const NativeModule kModule{"_hashlib", kFunctions, initialize};

}  // namespace
}  // namespace stockade::py
