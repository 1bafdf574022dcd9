// Hash objects, and their constructors: `_hashlib`, and `_md5` and the like, which `random`
// imports.
#include "interp/modules/hashes/hash.h"

#include "interp/objects/binary/hex.h"
#include "interp/objects/module.h"

namespace stockade::py {
namespace {

Status update(Vm& vm, Hash& self, Value data) {
  self.digester.add(vm, TRY(hashable_bytes(vm, data)));
  return {};
}

Result<Bytes*> digest(Vm& vm, Hash& self, Optional<int64_t> length) {
  Digester spent = self.digester;
  if (spent.digest_size != 0) {
    if (length.given) return raise(vm, exc::TypeError, "digest() takes no arguments (1 given)");
    uint8_t bytes[Digester::kLongestDigest];
    return Bytes::of(vm, spent.finish(bytes));
  }
  if (!length.given)
    return raise(vm, exc::TypeError, "digest() missing required argument 'length' (pos 1)");
  if (length.value < 0) return raise(vm, exc::ValueError, "value must be positive");
  if (length.value >= 1 << 29) return raise(vm, exc::ValueError, "length is too large");
  Bytes* output = Bytes::blank(vm, length.value);
  squeeze(vm, spent, output->bytes());
  return output;
}

Result<Str*> hexdigest(Vm& vm, Hash& self, Optional<int64_t> length) {
  return to_hex(vm, TRY(digest(vm, self, length))->bytes());
}

Result<Hash*> copy(Vm& vm, Hash& self) { return Hash::of(vm, self.type(), self.digester, {}); }
Str* name(Vm& vm, Hash& self) { return Str::from(vm, self.digester.algorithm->name); }
size_t digest_size(Vm&, Hash& self) { return self.digester.digest_size; }
unsigned block_size(Vm&, Hash& self) { return self.digester.algorithm->block_size; }

Str* hash_repr(Vm& vm, Hash& self) {
  return message(vm, "<{} {} object @ {}>", name(vm, self), self.type(), Address{self});
}

constexpr Member kMembers[] = {
    method<update>("update"),
    method<digest>("digest", "length"),
    method<hexdigest>("hexdigest", "length"),
    method<copy>("copy"),
    method<hash_repr>("__repr__"),
    property<name>("name"),
    property<digest_size>("digest_size"),
    property<block_size>("block_size"),
};

template <const nettle_hash& kAlgorithm>
Result<Hash*> start(Vm& vm, Optional<Value> data, Optional<bool>) {
  return Hash::of(vm, Hash::klass, Digester::start(kAlgorithm), data);
}

template <const nettle_hash& kAlgorithm>
constexpr Member starter(const char* name) {
  return function<start<kAlgorithm>>(name, "string, *, usedforsecurity");
}

Result<Hash*> start_named(Vm& vm, Value name, Optional<Value> data, Optional<bool>) {
  if (!is<Str>(name)) return raise(vm, exc::TypeError, "name must be a string");
  return Hash::of(vm, Hash::klass, Digester::start(*TRY(algorithm_of(vm, name))), data);
}

int get_fips_mode(Vm&) { return 0; }

constexpr std::string_view kStarterPrefix = "openssl_";
constexpr Member kFunctions[] = {
    function<start_named>("new", "name, string, *, usedforsecurity"),
    function<get_fips_mode>("get_fips_mode"),
    starter<nettle_md5>("openssl_md5"),
    starter<nettle_sha1>("openssl_sha1"),
    starter<nettle_sha224>("openssl_sha224"),
    starter<nettle_sha256>("openssl_sha256"),
    starter<nettle_sha384>("openssl_sha384"),
    starter<nettle_sha512>("openssl_sha512"),
    starter<nettle_sha3_224>("openssl_sha3_224"),
    starter<nettle_sha3_256>("openssl_sha3_256"),
    starter<nettle_sha3_384>("openssl_sha3_384"),
    starter<nettle_sha3_512>("openssl_sha3_512"),
    starter<kShake128>("openssl_shake_128"),
    starter<kShake256>("openssl_shake_256"),
};

Status initialize(Vm& vm, Module& module) {
  List* names = List::of(vm, {});
  for (const nettle_hash* algorithm : all_algorithms()) {
    names->items.push(vm, Str::from(vm, algorithm->name));
  }
  module.add(vm, "openssl_md_meth_names", TRY(to_tuple(vm, names)));
  module.add(vm, "compare_digest", TRY(import_from(vm, "_operator"_s, "_compare_digest"_s)));
  module.add(vm, Hash::klass);
  module.add(vm, "HASHXOF", Hash::klass);
  module.add(vm, unsupported_digest_error);
  return {};
}

constexpr Member kMd5[] = {starter<nettle_md5>("md5")};
constexpr Member kSha1[] = {starter<nettle_sha1>("sha1")};
constexpr Member kSha256[] = {starter<nettle_sha224>("sha224"), starter<nettle_sha256>("sha256")};
constexpr Member kSha512[] = {starter<nettle_sha384>("sha384"), starter<nettle_sha512>("sha512")};
constexpr Member kSha3[] = {
    starter<nettle_sha3_224>("sha3_224"), starter<nettle_sha3_256>("sha3_256"),
    starter<nettle_sha3_384>("sha3_384"), starter<nettle_sha3_512>("sha3_512"),
    starter<kShake128>("shake_128"),      starter<kShake256>("shake_256"),
};

const NativeModule kModules[] = {{"_hashlib", kFunctions, initialize},
                                 {"_md5", kMd5},
                                 {"_sha1", kSha1},
                                 {"_sha256", kSha256},
                                 {"_sha512", kSha512},
                                 {"_sha3", kSha3}};

}  // namespace

Type Hash::klass{{.name = "_hashlib.HASH", .layout = layout_of<Hash>(), .members = kMembers}};
Type unsupported_digest_error{{.name = "_hashlib.UnsupportedDigestmodError",
                               .base = &exc::ValueError,
                               .flags = kSubclassable}};

Result<Hash*> Hash::of(Vm& vm, Type& type, const Digester& digester, Optional<Value> data) {
  CHECK(!type.has(kHeapType));  // the cell is not scanned, so it could not keep such a type alive
  auto* hash = make<Hash>(vm, 0, Contents::Data);
  hash->shape = &type.root;
  hash->digester = digester;
  if (data.given) TRY(update(vm, *hash, data.value));
  return hash;
}

Result<ByteView> hashable_bytes(Vm& vm, Value data) {
  if (is<Str>(data)) return raise(vm, exc::TypeError, "Strings must be encoded before hashing");
  if (!has_buffer(data))
    return raise(vm, exc::TypeError, "object supporting the buffer API required");
  return ByteView(TRY(get_buffer(vm, data)).bytes);
}

Result<const nettle_hash*> algorithm_of(Vm& vm, Value digest) {
  if (Str* text = try_as<Str>(digest)) {
    if (const nettle_hash* algorithm = find_algorithm(*text)) return algorithm;
    return raise(vm, unsupported_digest_error, "unsupported hash type {}", text);
  }
  if (auto* native = try_as<Native>(digest);
      native != nullptr && native->name->raw().starts_with(kStarterPrefix)) {
    return algorithm_of(vm, Str::from(vm, native->name->raw().substr(kStarterPrefix.size())));
  }
  return raise(vm, unsupported_digest_error, "Unsupported digestmod {}", TRY(repr(vm, digest)));
}

}  // namespace stockade::py
