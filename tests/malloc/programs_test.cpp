// Real programs under the drop-in.
#include <gtest/gtest.h>

#include "tests/malloc/preloaded.h"

namespace stockade {
namespace {

void expect_unchanged(const std::string& commands) {
  std::string script =
      "set -e; folder=$(mktemp -d); trap 'rm -rf \"$folder\"' EXIT; cd \"$folder\"\n" + commands;
  Outcome plain = run_plain(script);
  EXPECT_EQ(plain.exit_code, 0) << plain;
  EXPECT_FALSE(plain.output.empty());
  EXPECT_EQ(run_preloaded("STOCKADE_MEMORY=512M", script), plain);
}

TEST(Programs, PythonWithNumpyGetsMemoryErrorAndGoesOn) {
  Outcome outcome = run_preloaded("STOCKADE_MEMORY=64M", R"(/usr/bin/python3 - <<'END'
import numpy
try:
    numpy.ones(10**7)
except MemoryError:
    print("array refused")
for make in (str, lambda number: bytes(1000)):
    hoard = None
    try:
        for number in range(10**8):
            hoard = (hoard, make(number))
    except MemoryError:
        print("objects refused")
hoard = None
square = numpy.ones((200, 200))
print((square @ square).sum())
END)");
  EXPECT_EQ(outcome, Outcome(0, "array refused\nobjects refused\nobjects refused\n8000000.0\n"));
}

TEST(Programs, Sqlite) {
  expect_unchanged(R"(sqlite3 data.db "
CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
  SELECT i, hex(i * 7919 % 1009) AS h FROM n;
CREATE INDEX by_h ON t(h);
SELECT h, group_concat(i) FROM t GROUP BY h;")");
}

TEST(Programs, Git) {
  expect_unchanged(R"(export GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000'
export GIT_CONFIG_GLOBAL=/dev/null
git init -q -b main
for step in 3 5 7; do
  seq 1 $step 50000 > numbers
  git add numbers
  git -c user.name=A -c user.email=a@example.com commit -q -m "Count by $step"
done
git gc -q && git fsck && git log --stat)");
}

TEST(Programs, CompilerProcessTree) {
  expect_unchanged(R"(cat > sum.cpp <<'END'
#include <cstdio>
#include <vector>
int main() { std::printf("%zu\n", std::vector<int>(42).size()); }
END
g++ -O1 sum.cpp -o sum && ./sum && cksum sum)");
}

}  // namespace
}  // namespace stockade
