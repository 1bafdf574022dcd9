// What becomes of a worker's bytes: in records, on a terminal, and in a profile.
#include <gtest/gtest.h>

#include "sandbox/controller/safe_text.h"
#include "sandbox/profile/profile.h"
#include "sandbox/protocol/job.h"

namespace stockade::sandbox {
namespace {

TEST(Records, SurviveEncoding) {
  const Job job{.entry = Entry::kModule, .program = "m", .arguments = {"a", ""}, .profile = true};
  EXPECT_EQ(encode(decode_job(encode(job)).value()), encode(job));
  const Ending ending{Status::kError, -1, ErrorReport{"T", std::string(1 << 20, 'x'), "t"}, 5};
  const Ending decoded = decode_ending(encode(ending)).value();
  EXPECT_EQ(decoded.exit_code, -1);
  EXPECT_EQ(decoded.error.value().message.size(), kLongestErrorText);
}

TEST(Records, RefuseWhatIsCutOrPaddedOrFalse) {
  const std::string bytes = encode(Ending{Status::kError, 1, ErrorReport{"T", "m", "t"}});
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(decode_ending(bytes.substr(0, size)));
  }
  EXPECT_FALSE(decode_ending(bytes + "x"));
  EXPECT_FALSE(decode_ending(encode(Ending{Status::kCrashed})));
  EXPECT_FALSE(decode_sample(std::string(64, '\xff')));
}

TEST(Terminal, TextPassesAndControlsDoNot) {
  EXPECT_EQ(safe_text("naïve 語 🙂\t\r\n"), "naïve 語 🙂\t\r\n");
  EXPECT_EQ(safe_text("\x1b]0;title\a\b\x7f"), R"(\x1b]0;title\x07\x08\x7f)");
  EXPECT_EQ(safe_text("\xc2\x9b \x9b \xc0\x9b \xed\xa0\x80 \xe8\xaa"),
            R"(\xc2\x9b \x9b \xc0\x9b \xed\xa0\x80 \xe8\xaa)");
}

TEST(Terminal, ACharacterMayComeInPieces) {
  TerminalFilter filter;
  EXPECT_EQ(filter.filter("\xe8\xaa"), "");
  EXPECT_EQ(filter.filter("\x9e\xc2"), "語");
  EXPECT_EQ(filter.filter("\x9b"), R"(\xc2\x9b)");
}

Profile make_profile() {
  return {[](uint64_t offset) { return offset == 0 ? "" : "native" + std::to_string(offset); },
          "native2"};
}

TEST(Profiles, JoinGuestAndNativeFrames) {
  Profile profile = make_profile();
  profile.add({2, {"main", "f"}, {1, 2, 3, 2, 0, 4}});
  profile.add({3, {"main", "f"}, {2, 4}});
  profile.add({1, {"main;x\n"}, {2}});
  EXPECT_EQ(folded_stacks(profile.stacks()), "main;f;native4 5\nmain:x  1\n");
}

TEST(Profiles, NamesStayTextInThePicture) {
  Profile profile = make_profile();
  profile.add({1, {"</text><script>&\x01\xff"}, {}});
  const std::string svg = flame_graph(profile.stacks(), "<script>");
  EXPECT_FALSE(svg.contains("<script"));
  EXPECT_TRUE(svg.contains(R"(&#60;/text&#62;&#60;script&#62;&#38;\x01\xff)"));
}

TEST(Profiles, StayBounded) {
  Profile profile = make_profile();
  Sample sample{1, std::vector<std::string>(200, std::string(200, 'x')), {}};
  for (int i = 0; i < 1000; ++i) {
    sample.guest_frames[0] = std::to_string(i);
    profile.add(sample);
  }
  EXPECT_LT(profile.stacks().size(), 1000U);
  EXPECT_TRUE(profile.stacks().contains({{"(other stacks)", true}}));
}

}  // namespace
}  // namespace stockade::sandbox
