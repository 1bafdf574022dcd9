// The virtual tree: against the kernel's own answers, and at the edges of mounts.
#include "sandbox/vfs/tree.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "sandbox/vfs/callback_file.h"
#include "sandbox/vfs/descriptor.h"
#include "sandbox/vfs/host_file_system.h"
#include "sandbox/vfs/memory_file_system.h"

namespace stockade::sandbox {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

int error_of(const auto& result) { return result ? 0 : result.error(); }

class Files : public testing::Test {
 protected:
  Files() {
    CHECK(mkdtemp(base_.data()) != nullptr);
    host_ = base_ + "/shown";
    fs::create_directories(host_ + "/folder");
    std::ofstream(host_ + "/folder/file") << "inside";
    std::ofstream(base_ + "/secret") << "outside";
    tree_.mounts().mount("/tmp", memory_file_system(quota_));
    tree_.mounts().mount("/mnt/ro", host_file_system(host_));
    tree_.mounts().mount("/mnt/rw", host_file_system(host_, quota_));
    tree_.mounts().mount("/mnt/overlay", overlay_file_system(host_file_system(host_), quota_));
  }
  ~Files() override { fs::remove_all(base_); }

  // The content, or the error's name.
  std::string read(std::string_view path) {
    const auto file = tree_.open(path, O_RDONLY);
    if (!file) return strerrorname_np(file.error());
    std::string text((*file)->file().stat().value().size, 0);
    text.resize((*file)->read({text.data(), text.size()}).value());
    return text;
  }

  Result<> write(std::string_view path, std::string_view text, int flags = O_TRUNC) {
    const auto file = OR_RETURN(tree_.open(path, O_WRONLY | O_CREAT | flags));
    while (!text.empty()) text.remove_prefix(OR_RETURN(file->write(text)));
    return {};
  }

  Names list(std::string_view path) {
    const auto folder = tree_.open(path, O_DIRECTORY).value();
    Names names;
    while (!names.emplace_back(tree_.read_directory(*folder).value().name).empty()) {
    }
    names.pop_back();
    return names;
  }

  static constexpr size_t kQuota = 200'000;
  std::string base_ = testing::TempDir() + "stockade-XXXXXX";
  std::string host_;
  std::shared_ptr<Quota> quota_ = std::make_shared<Quota>(kQuota);
  Tree tree_;
};

class EachWritableMount : public Files, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, EachWritableMount, testing::Values("/tmp", "/mnt/rw", "/mnt/overlay"));

TEST_P(EachWritableMount, AgreesWithTheKernel) {
  fs::create_directory(base_ + "/real");
  const Descriptor folder(open((base_ + "/real").c_str(), O_PATH));
  const int real = folder.get();
  ASSERT_TRUE(tree_.make_directory(GetParam() + "/new"));
  ASSERT_TRUE(tree_.change_directory(GetParam() + "/new"));
  const char* paths[] = {"a", "b", "a/a", "a/b", "b/a", "a/b/a", "a/", "b/../a", "./b", ""};
  const int flags[] = {O_RDONLY,           O_WRONLY,
                       O_RDWR | O_CREAT,   O_WRONLY | O_CREAT | O_EXCL,
                       O_WRONLY | O_TRUNC, O_DIRECTORY};
  std::minstd_rand random(1);
  const auto pick = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
  for (int step = 0; step < 3000; ++step) {
    const char* path = pick(paths);
    const char* other = pick(paths);
    const int flag = pick(flags);
    SCOPED_TRACE(testing::Message() << path << " " << other << " " << flag);
    const auto kind = random() % 5;
    if (kind == 0) {
      const Result<int> opened = checked(openat(real, path, flag, 0644));
      const Descriptor closer(opened.value_or(-1));
      ASSERT_EQ(error_of(tree_.open(path, flag)), error_of(opened));
    } else if (kind == 1) {
      ASSERT_EQ(error_of(tree_.make_directory(path)),
                error_of(succeeded(mkdirat(real, path, 0755))));
    } else if (kind == 2) {
      ASSERT_EQ(error_of(tree_.remove_directory(path)),
                error_of(succeeded(unlinkat(real, path, AT_REMOVEDIR))));
    } else if (kind == 3) {
      ASSERT_EQ(error_of(tree_.unlink(path)), error_of(succeeded(unlinkat(real, path, 0))));
    } else {
      // With two paths it can be wrong in two ways, and either error will do.
      ASSERT_EQ(tree_.rename(path, other).has_value(), renameat(real, path, real, other) == 0);
    }
  }
}

TEST_P(EachWritableMount, SeeksAppendsAndTruncates) {
  const std::string path = GetParam() + "/data";
  ASSERT_TRUE(write(path, "abc"));
  ASSERT_TRUE(write(path, "def", O_APPEND));
  const auto file = tree_.open(path, O_RDWR).value();
  ASSERT_TRUE(file->truncate(4));
  EXPECT_EQ(file->seek(70'000, SEEK_END), 70'004);
  EXPECT_EQ(file->write("z"), 1U);
  EXPECT_EQ(read(path), "abcd" + std::string(70'000, 0) + "z");
  EXPECT_EQ(error_of(file->seek(-1, SEEK_SET)), EINVAL);
  ASSERT_TRUE(tree_.unlink(path));
  EXPECT_EQ(file->file().stat()->size, 70'005);
}

TEST_P(EachWritableMount, QuotaHoldsExactly) {
  const std::string path = GetParam() + "/data";
  EXPECT_TRUE(write(path, std::string(kQuota, 'x')));
  EXPECT_EQ(error_of(write(path, "x", O_APPEND)), ENOSPC);
}

TEST_P(EachWritableMount, HolesAndEmptyFilesAreCharged) {
  const auto file = tree_.open(GetParam() + "/data", O_RDWR | O_CREAT).value();
  EXPECT_EQ(error_of(file->truncate(1L << 40)), ENOSPC);
  ASSERT_TRUE(file->seek(1L << 40, SEEK_SET));
  EXPECT_EQ(error_of(file->write("x")), ENOSPC);
  Result<> made;
  for (int i = 0; made && i < 2000; ++i) made = write(GetParam() + "/" + std::to_string(i), "");
  EXPECT_EQ(error_of(made), ENOSPC);
}

TEST_F(Files, RemovingFromMemoryGivesSpaceBack) {
  for (int i = 0; i < 3; ++i) {
    ASSERT_TRUE(write("/tmp/big", std::string(kQuota, 'x')));
    ASSERT_TRUE(tree_.unlink("/tmp/big"));
  }
}

TEST_F(Files, ReadOnlyMeansIt) {
  EXPECT_EQ(read("/mnt/ro/folder/file"), "inside");
  EXPECT_EQ(error_of(write("/mnt/ro/folder/file", "x")), EROFS);
  EXPECT_EQ(error_of(tree_.open("/mnt/ro/folder/file", O_RDONLY | O_TRUNC)), EROFS);
  EXPECT_EQ(error_of(write("/mnt/ro/new", "x")), EROFS);
  EXPECT_EQ(error_of(write("/new", "x")), EROFS);
  EXPECT_EQ(error_of(tree_.unlink("/mnt/ro/folder/file")), EROFS);
  EXPECT_EQ(error_of(tree_.change_mode("/mnt/ro/folder/file", 0)), EROFS);
  EXPECT_EQ(error_of(tree_.rename("/mnt/ro/folder", "/mnt/ro/other")), EROFS);
  EXPECT_EQ(error_of(tree_.rename("/mnt/rw/folder", "/tmp/other")), EXDEV);
}

TEST_F(Files, AnOverlayLeavesTheHostAlone) {
  ASSERT_TRUE(tree_.rename("/mnt/overlay/folder", "/mnt/overlay/moved"));
  const auto early = tree_.open("/mnt/overlay/moved/file", O_RDONLY).value();
  ASSERT_TRUE(write("/mnt/overlay/moved/file", "!", O_APPEND));
  EXPECT_EQ(read("/mnt/overlay/moved/file"), "inside!");
  EXPECT_EQ(early->seek(0, SEEK_END), 7);
  EXPECT_EQ(list("/mnt/overlay"), Names{"moved"});
  EXPECT_EQ(read("/mnt/ro/folder/file"), "inside");
}

TEST_F(Files, MountPointsAreListedAndFixed) {
  tree_.mounts().mount("/tmp/deep/one", host_file_system(host_ + "/folder/file"));
  tree_.mounts().mount("/tmp/quiet/one", host_file_system(host_), MountTable::Listing::kUnlisted);
  EXPECT_EQ(list("/"), (Names{"mnt", "tmp"}));
  EXPECT_EQ(list("/tmp"), Names{"deep"});
  EXPECT_EQ(list("/tmp/quiet"), Names{"one"});
  EXPECT_EQ(read("/tmp/deep/one"), "inside");
  EXPECT_EQ(read("/tmp/deep/one/x"), "ENOTDIR");
  EXPECT_EQ(error_of(tree_.remove_directory("/tmp/deep")), EBUSY);
  EXPECT_THROW(tree_.mounts().mount("/mnt/./ro/", nullptr), std::invalid_argument);
}

TEST_F(Files, DotsAndLinksStayInTheTree) {
  fs::create_symlink("../secret", host_ + "/relative");
  fs::create_symlink(base_ + "/secret", host_ + "/absolute");
  fs::create_symlink("folder/file", host_ + "/inner");
  fs::create_symlink("loop", host_ + "/loop");
  for (const std::string mount : {"/mnt/ro", "/mnt/rw", "/mnt/overlay"}) {
    EXPECT_EQ(read(mount + "/../secret"), "ENOENT");
    EXPECT_EQ(read(mount + "/relative"), "ENOENT");
    EXPECT_EQ(read(mount + "/absolute"), "ENOENT");
    EXPECT_EQ(read(mount + "/inner"), "inside");
    EXPECT_EQ(read(mount + "/loop"), "ELOOP");
    EXPECT_FALSE(write(mount + "/relative", "x"));
  }
  EXPECT_EQ(read("/../../mnt/ro/folder/file"), "inside");
}

TEST_F(Files, AFolderSwappedForALinkLeadsNowhere) {
  std::ofstream(base_ + "/file") << "outside";
  fs::create_directory_symlink("..", host_ + "/link");
  const std::jthread swapper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      renameat2(AT_FDCWD, (host_ + "/folder").c_str(), AT_FDCWD, (host_ + "/link").c_str(),
                RENAME_EXCHANGE);
    }
  });
  for (int i = 0; i < 3000; ++i) ASSERT_NE(read("/mnt/ro/folder/file"), "outside");
}

TEST_F(Files, AFifoIsNeverOpened) {
  ASSERT_EQ(mkfifo((host_ + "/fifo").c_str(), 0666), 0);
  EXPECT_EQ(read("/mnt/rw/fifo"), "EACCES");
  EXPECT_EQ(error_of(write("/mnt/rw/fifo", "x")), EACCES);
  EXPECT_EQ(error_of(host_file_system(host_)->open("fifo", O_RDONLY)), EACCES);
  EXPECT_THROW(host_file_system(host_ + "/fifo"), std::system_error);
}

TEST_F(Files, NothingMisleadingIsLeftOnTheHost) {
  fs::create_symlink("../../secret", host_ + "/folder/link");
  EXPECT_EQ(error_of(tree_.make_link("../secret", "/mnt/rw/link")), EPERM);
  EXPECT_EQ(error_of(tree_.rename("/mnt/rw/folder/link", "/mnt/rw/report")), EPERM);
  EXPECT_EQ(error_of(tree_.rename("/mnt/rw/folder", "/mnt/rw/other")), EPERM);

  ASSERT_TRUE(tree_.open("/mnt/rw/tool", O_CREAT | O_WRONLY, 06777));
  ASSERT_TRUE(tree_.change_mode("/mnt/rw/tool", 06777));
  EXPECT_EQ(fs::status(host_ + "/tool").permissions(), fs::perms(0644));
  fs::permissions(host_ + "/tool", fs::perms(04755));
  EXPECT_EQ(error_of(write("/mnt/rw/tool", "x")), EPERM);
}

TEST_F(Files, OwnerBitsApply) {
  ASSERT_TRUE(write("/tmp/file", "x"));
  ASSERT_TRUE(tree_.change_mode("/tmp/file", 0400));
  EXPECT_EQ(error_of(write("/tmp/file", "y")), EACCES);
  EXPECT_EQ(error_of(tree_.access("/tmp/file", R_OK)), 0);
}

TEST_F(Files, PathsAreBounded) {
  EXPECT_EQ(read("/tmp/" + std::string(256, 'x')), "ENAMETOOLONG");
  EXPECT_EQ(read(std::string(4096, '/')), "ENAMETOOLONG");
  EXPECT_EQ(read({"/tmp\0x", 6}), "EINVAL");
}

TEST(MemoryFiles, DeepNestingIsFreedWithoutRecursion) {
  const auto quota = std::make_shared<Quota>(0);
  const uint64_t before = quota->bytes_left();
  {
    const auto files = memory_file_system(quota);
    ASSERT_TRUE(files->make_link("a", "target"));
    for (int i = 0; i < 100'000; ++i) {
      ASSERT_TRUE(files->make_directory("b", 0755) && files->rename("a", "b/a") &&
                  files->rename("b", "a"));
    }
  }
  EXPECT_EQ(quota->bytes_left(), before);
}

TEST_F(Files, CallbacksMakeAFile) {
  int opens = 0;
  std::string written;
  const auto append = [&](std::string_view text) -> Result<> {
    written += text;
    return {};
  };
  tree_.mounts().mount("/dev/counter",
                       callback_file({[&] { return std::to_string(++opens); }, append}));
  EXPECT_EQ(read("/dev/counter"), "1");
  EXPECT_TRUE(write("/dev/counter", "note"));
  EXPECT_EQ(read("/dev/counter"), "2");
  EXPECT_EQ(written, "note");
}

TEST(DescriptorTable, IsBounded) {
  DescriptorTable table;
  const auto file = std::make_shared<OpenFile>(nullptr, O_RDONLY);
  for (int64_t i = 0; i < DescriptorTable::kCapacity; ++i) ASSERT_TRUE(table.put(i, file));
  EXPECT_EQ(error_of(table.lowest_free()), EMFILE);
  EXPECT_EQ(error_of(table.put(DescriptorTable::kCapacity, file)), EBADF);
  ASSERT_TRUE(table.close(7));
  EXPECT_EQ(error_of(table.find(7)), EBADF);
  EXPECT_EQ(table.lowest_free(), 7);
}

}  // namespace
}  // namespace stockade::sandbox
