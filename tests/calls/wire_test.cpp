// The checked readers, on values that no honest writer makes.
#include <gtest/gtest.h>

#include <map>

#include "calls/convert.h"
#include "interp/embed/jail.h"

namespace stockade {
namespace {

using wire::Tag;

// What the reader says of the value that `write` makes.
template <class Write>
std::string verdict(Write write) {
  wire::StringWriter out;
  out.begin(Tag::kDict, 1);
  out.text("x");
  write(out);
  const Turn turn = interp::Jail().run("", out.view());
  return turn.error ? turn.error->message.substr(turn.error->message.find(": ") + 2) : "accepted";
}

void write_doubling_tuple(wire::Writer& out, int depth) {
  const uint64_t index = out.keep();
  out.begin(Tag::kTuple, depth == 0 ? 0 : 2);
  if (depth == 0) return;
  write_doubling_tuple(out, depth - 1);
  out.back(index + 1);
}

TEST(Reader, RefusesFalseCounts) {
  EXPECT_EQ(verdict([](auto& out) { out.begin(Tag::kList, UINT64_MAX); }),
            "a container is cut short");
  EXPECT_EQ(verdict([](auto& out) { out.begin(Tag::kBytes, 1); }), "the value is cut short");
  EXPECT_EQ(verdict([](auto& out) { out.back(0); }), "a shared value does not exist");
  EXPECT_EQ(verdict([](auto& out) { out.ascii("é"); }), "text is not ASCII");
}

TEST(Reader, BoundsDepthFromBothSides) {
  const auto nested = [](size_t depth) {
    return verdict([&](auto& out) {
      for (size_t i = 1; i < depth; ++i) out.begin(Tag::kList, 1);
      out.none();
    });
  };
  EXPECT_EQ(nested(wire::kDeepest), "accepted");
  EXPECT_EQ(nested(wire::kDeepest + 1), "containers nest too deeply");
}

TEST(Reader, RefusesKeysThatHashingWouldNotFinish) {
  const auto member = [](auto write) {
    return verdict([&](auto& out) {
      out.begin(Tag::kSet, 1);
      write(out);
    });
  };
  EXPECT_EQ(member([](auto& out) { write_doubling_tuple(out, 10); }), "accepted");
  EXPECT_EQ(member([](auto& out) { write_doubling_tuple(out, 60); }),
            "its keys would take too long to hash");
  const auto holds_itself = [](auto& out) {
    const uint64_t index = out.keep();
    out.begin(Tag::kTuple, 1);
    out.back(index);
  };
  EXPECT_EQ(member(holds_itself), "a key is mutable or nests too deeply");
}

TEST(Reader, DamagedValuesNeverHarmTheJail) {
  interp::Jail jail;
  const std::string sound =
      jail.run(
              "from datetime import *\nt = (1, 'é', b'b', 2**70, 1j)\n"
              "{'x': [t, {t: {t}}, datetime.now(timezone.utc), timedelta(1), len]}")
          .value;
  for (size_t at = 0; at < sound.size(); ++at) {
    for (const int byte : {0, 1, 12, 16, 24, 127, 140, 255}) {
      std::string damaged = sound;
      damaged[at] = static_cast<char>(byte);
      ASSERT_LE(jail.run("", damaged).status(), CallStatus::kError);
    }
  }
  EXPECT_EQ(jail.evaluate<int>("t[0]"), 1);
}

TEST(TypedReader, CopiesWhatIsSharedWithinAnAllowance) {
  using Rows = std::vector<std::map<std::string, std::optional<int>>>;
  interp::Jail jail;
  EXPECT_EQ(jail.evaluate<Rows>("a = {'k': 1}; [a, {'k': None}, a]"),
            (Rows{{{"k", 1}}, {{"k", std::nullopt}}, {{"k", 1}}}));
  EXPECT_EQ(jail.evaluate<std::vector<std::string>>("['x' * 100_000] * 10_000").error().message,
            "the value shares too much to be copied");
  EXPECT_EQ(jail.evaluate<int8_t>("-128"), -128);
  EXPECT_EQ(jail.evaluate<int8_t>("128").error().message, "the int is out of range");
  EXPECT_EQ(jail.evaluate<unsigned>("-1").error().message, "the int is out of range");
}

}  // namespace
}  // namespace stockade
