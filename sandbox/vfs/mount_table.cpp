// Path resolution. The worker chooses the paths, so depth, links and total steps are all bounded.
#include "sandbox/vfs/mount_table.h"

#include <sys/stat.h>

#include <algorithm>
#include <stdexcept>

namespace stockade::sandbox {
namespace {

constexpr int kMostLinks = 40;
constexpr int kMostSteps = 4096;
constexpr int kDeepestPath = 256;

bool is_folder(const Location& location) {
  return location.status && S_ISDIR(location.status->mode);
}

Result<> check_searchable(const Location& location) {
  const FileStatus status = OR_RETURN(location.status);
  if (!S_ISDIR(status.mode)) return fail(ENOTDIR);
  return {};
}

Result<std::string> step(const std::string& folder, std::string_view name) {
  if (name == "..") return split(folder).folder;
  if (name.empty() || name == ".") return folder;
  std::string path = join(folder, name);
  if (name.size() > kLongestName || path.size() >= kLongestPath ||
      std::ranges::count(path, '/') > kDeepestPath) {
    return fail(ENAMETOOLONG);
  }
  return path;
}

}  // namespace

bool is_inside(std::string_view path, std::string_view folder) {
  return path.size() > folder.size() && path.starts_with(folder) &&
         (folder == "/" || path[folder.size()] == '/');
}

void MountTable::mount(std::string_view path, std::shared_ptr<FileSystem> file_system,
                       Listing listing) {
  const auto refuse = [path](const char* reason) {
    return std::invalid_argument("cannot mount at '" + std::string(path) + "': " + reason);
  };
  if (!path.starts_with('/')) throw refuse("the path must start with /");
  std::string point = "/";
  for (std::string_view rest = path; !rest.empty();) {
    Result<std::string> next = step(point, take_name(rest));
    if (!next) throw refuse("the path is too long");
    point = *std::move(next);
  }
  if (!mounts_.emplace(point, std::move(file_system)).second) {
    throw refuse("something is already mounted there");
  }
  for (; point != "/"; point = split(point).folder) {
    Waypoint& waypoint = waypoints_.try_emplace(point, waypoints_.size() + 1).first->second;
    waypoint.listing = std::min(waypoint.listing, listing);
  }
}

Location MountTable::locate(std::string path) const {
  Location location{.path = std::move(path), .status = fail(ENOENT)};
  // A mount sorts after those that hold it, so the last match is the innermost.
  for (auto mount = mounts_.rbegin(); mount != mounts_.rend(); ++mount) {
    const auto& [point, file_system] = *mount;
    if (location.path != point && !is_inside(location.path, point)) continue;
    std::string_view inner = std::string_view(location.path).substr(point.size());
    if (inner.starts_with('/')) inner.remove_prefix(1);
    location.file_system = file_system.get();
    location.inner_path = inner;
    location.status = file_system->stat(location.inner_path);
    break;
  }
  const auto waypoint = waypoints_.find(location.path);
  location.is_fixed = waypoint != waypoints_.end();
  if (location.is_fixed && !is_mount_point(location.path) && !is_folder(location)) {
    location.file_system = nullptr;
    location.status = FileStatus{.mode = S_IFDIR | 0555, .inode = waypoint->second.inode};
  }
  return location;
}

Result<Location> MountTable::resolve(const std::string& start, std::string_view path, Follow follow,
                                     Missing missing) const {
  if (path.empty()) return fail(ENOENT);
  if (path.size() >= kLongestPath) return fail(ENAMETOOLONG);
  if (path.contains('\0')) return fail(EINVAL);

  std::string text(path);
  std::string_view rest = text;
  Location here = locate(rest.starts_with('/') ? "/" : start);
  for (int steps = 0, links = 0; !rest.empty(); ++steps) {
    if (missing == Missing::kOnlyLast) OR_RETURN(check_searchable(here));
    const std::string_view name = take_name(rest);
    std::string next_path = OR_RETURN(step(here.path, name));
    Location next = locate(std::move(next_path));
    const bool is_last = rest.empty();
    const bool ends_in_slash = text.ends_with('/');
    if (!next.status || !S_ISLNK(next.status->mode) || (is_last && follow == Follow::kAllButLast)) {
      here = std::move(next);
      here.wants_directory = is_last && ends_in_slash;
      continue;
    }
    if (++links > kMostLinks || steps > kMostSteps) return fail(ELOOP);
    std::string target = OR_RETURN(next.file_system->read_link(next.inner_path));
    if (target.empty()) return fail(ENOENT);
    if (target.starts_with('/')) here = locate("/");
    if (!is_last || ends_in_slash) target.append("/").append(rest);
    text = std::move(target);
    rest = text;
  }
  if (here.wants_directory && here.status && missing == Missing::kOnlyLast) {
    OR_RETURN(check_searchable(here));
  }
  return here;
}

Result<std::vector<std::string>> MountTable::list(const Location& folder) const {
  std::vector<std::string> names;
  if (folder.file_system != nullptr) names = OR_RETURN(folder.file_system->list(folder.inner_path));
  for (const auto& [path, waypoint] : waypoints_) {
    SplitPath parts = split(path);
    const bool is_shown = waypoint.listing == Listing::kListed ||
                          (waypoint.listing == Listing::kUnlisted && folder.file_system == nullptr);
    if (is_shown && path != "/" && parts.folder == folder.path) {
      names.push_back(std::move(parts.name));
    }
  }
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace stockade::sandbox
