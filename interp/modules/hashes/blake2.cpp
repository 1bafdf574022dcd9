// `_blake2`, on libb2.
#include <blake2.h>

#include <algorithm>

#include "interp/modules/hashes/hash.h"
#include "interp/objects/module.h"
#include "interp/objects/numbers/arithmetic.h"

namespace stockade::py {
namespace {

struct Wide {
  using State = blake2b_state;
  using Parameters = blake2b_param;
  static constexpr int kBlockSize = BLAKE2B_BLOCKBYTES;
  static constexpr int kMostBytes = BLAKE2B_OUTBYTES;  // of a digest or a key
  static constexpr auto kStart = blake2b_init_param;
  static constexpr auto kStartPlainly = blake2b_init;
  static constexpr auto kUpdate = blake2b_update;
  static constexpr auto kFinish = blake2b_final;
  static constexpr const nettle_hash& kAlgorithm = kBlake2b;
};

struct Narrow {
  using State = blake2s_state;
  using Parameters = blake2s_param;
  static constexpr int kBlockSize = BLAKE2S_BLOCKBYTES;
  static constexpr int kMostBytes = BLAKE2S_OUTBYTES;
  static constexpr auto kStart = blake2s_init_param;
  static constexpr auto kStartPlainly = blake2s_init;
  static constexpr auto kUpdate = blake2s_update;
  static constexpr auto kFinish = blake2s_final;
  static constexpr const nettle_hash& kAlgorithm = kBlake2s;
};

template <class Variant>
constexpr nettle_hash describe(const char* name) {
  using State = Variant::State;
  return {
      name,
      sizeof(State),
      Variant::kMostBytes,
      Variant::kBlockSize,
      [](void* state) { Variant::kStartPlainly(static_cast<State*>(state), Variant::kMostBytes); },
      [](void* state, size_t size, const uint8_t* data) {
        Variant::kUpdate(static_cast<State*>(state), data, size);
      },
      [](void* state, size_t size, uint8_t* digest) {
        Variant::kFinish(static_cast<State*>(state), digest, size);
      }};
}

Result<uint8_t> in_range(Vm& vm, const char* name, int value, int least, int most,
                         const char* unit = "") {
  if (value >= least && value <= most) return static_cast<uint8_t>(value);
  return raise(vm, exc::ValueError, "{} must be between {} and {}{}", name, least, most, unit);
}

Status store_bytes(Vm& vm, const char* name, Optional<Buffer> given, Span<uint8_t> field) {
  if (given.value.size() > field.size())
    return raise(vm, exc::ValueError, "maximum {} length is {} bytes", name, field.size());
  std::ranges::copy(given.value.bytes, field.begin());
  return {};
}

Status store_number(Vm& vm, const char* name, Optional<Value> given, void* field, size_t size) {
  Value number = TRY(index(vm, given.value_or(Value::small(0))));
  if (int_sign(number) < 0) return raise(vm, exc::ValueError, "value must be positive");
  if (int_bit_length(number) > size * 8)
    return raise(vm, exc::OverflowError, "{} is too large", name);
  uint64_t word = int_low_word(number);
  __builtin_memcpy(field, &word, size);
  return {};
}

template <class Variant>
Result<Hash*> start(Vm& vm, Type& type, Optional<Value> data, Optional<int> digest_size,
                    Optional<Buffer> key, Optional<Buffer> salt, Optional<Buffer> person,
                    Optional<int> fanout, Optional<int> depth, Optional<Value> leaf_size,
                    Optional<Value> node_offset, Optional<int> node_depth, Optional<int> inner_size,
                    Optional<bool> is_last_node, Optional<bool>) {
  constexpr int kMost = Variant::kMostBytes;
  typename Variant::Parameters chosen{};
  uint8_t key_block[Variant::kBlockSize] = {};
  chosen.digest_length =
      TRY(in_range(vm, "digest_size", digest_size.value_or(kMost), 1, kMost, " bytes"));
  TRY(store_bytes(vm, "salt", salt, chosen.salt));
  TRY(store_bytes(vm, "person", person, chosen.personal));
  chosen.fanout = TRY(in_range(vm, "fanout", fanout.value_or(1), 0, 255));
  chosen.depth = TRY(in_range(vm, "depth", depth.value_or(1), 1, 255));
  TRY(store_number(vm, "leaf_size", leaf_size, &chosen.leaf_length, sizeof chosen.leaf_length));
  TRY(store_number(vm, "node_offset", node_offset, &chosen.node_offset, sizeof chosen.node_offset));
  chosen.node_depth = TRY(in_range(vm, "node_depth", node_depth.value, 0, 255));
  chosen.inner_length = TRY(in_range(vm, "inner_size", inner_size.value, 0, kMost));
  TRY(store_bytes(vm, "key", key, {key_block, kMost}));
  chosen.key_length = key.value.size();

  Digester digester = Digester::start(Variant::kAlgorithm);
  auto* state = reinterpret_cast<Variant::State*>(digester.context);
  CHECK(Variant::kStart(state, &chosen) == 0);
  state->last_node = is_last_node.value ? 1 : 0;
  digester.digest_size = chosen.digest_length;
  if (chosen.key_length != 0) digester.add(vm, key_block);
  return Hash::of(vm, type, digester, data);
}

template <class Variant, class Visitor>
void for_each_constant(Visitor visit) {
  visit("SALT_SIZE", Value::small(sizeof Variant::Parameters::salt));
  visit("PERSON_SIZE", Value::small(sizeof Variant::Parameters::personal));
  visit("MAX_KEY_SIZE", Value::small(Variant::kMostBytes));
  visit("MAX_DIGEST_SIZE", Value::small(Variant::kMostBytes));
}

template <class Variant>
constexpr Member kMembers[] = {constructor<start<Variant>>(
    "data, /, *, digest_size, key, salt, person, fanout, depth, leaf_size, node_offset, "
    "node_depth, inner_size, last_node, usedforsecurity")};

template <class Variant>
TypeSpec spec_of(const char* name) {
  return {.name = name,
          .base = &Hash::klass,
          .members = kMembers<Variant>,
          .complete = [](Vm& vm, Type& type) {
            for_each_constant<Variant>(
                [&](const char* name, Value value) { type.set(vm, intern(vm, name), value); });
          }};
}

Type wide_type{spec_of<Wide>("_blake2.blake2b")};
Type narrow_type{spec_of<Narrow>("_blake2.blake2s")};

template <class Variant>
void add_constants(Vm& vm, Module& module, const char* prefix) {
  for_each_constant<Variant>([&](const char* name, Value value) {
    module.add(vm, message(vm, "{}_{}", prefix, name)->raw(), value);
  });
}

Status initialize(Vm& vm, Module& module) {
  module.add(vm, wide_type);
  module.add(vm, narrow_type);
  add_constants<Wide>(vm, module, "BLAKE2B");
  add_constants<Narrow>(vm, module, "BLAKE2S");
  return {};
}

const NativeModule kModule{"_blake2", {}, initialize};

}  // namespace

const nettle_hash kBlake2b = describe<Wide>("blake2b");
const nettle_hash kBlake2s = describe<Narrow>("blake2s");

}  // namespace stockade::py
