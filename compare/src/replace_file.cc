#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/replace_file.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <system_error>

namespace cinn_ir {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinks = 40;

/// Puts off the signals that end a process, which would leave a draft behind.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

 private:
  sigset_t before_ = {};
};

[[noreturn]] void ThrowErrno() { throw std::system_error(errno, std::generic_category()); }

class OpenFile {
 public:
  OpenFile(const fs::path& path, int flags)
      : descriptor_(open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666)) {}
  ~OpenFile() {
    if (is_open()) close(descriptor_);
  }
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;

  bool is_open() const { return descriptor_ >= 0; }

  /// Returns once `text` is on the disk.
  void Fill(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t written = write(descriptor_, text.data(), text.size());
      if (written < 0 && errno != EINTR) ThrowErrno();
      if (written > 0) text.remove_prefix(written);
    }
    if (fsync(descriptor_) != 0) ThrowErrno();
  }

  bool LinkAs(const fs::path& name) const {
    const std::string self = fmt::format("/proc/self/fd/{}", descriptor_);
    return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

 private:
  int descriptor_;
};

/// A signal may end the process through another thread, so the draft gets its name only when it
/// is whole. Not every file system can do that.
void WriteDraft(const fs::path& draft, std::string_view text) {
  fs::remove(draft);
  if (const OpenFile unnamed(draft.parent_path(), O_TMPFILE); unnamed.is_open()) {
    unnamed.Fill(text);
    if (unnamed.LinkAs(draft)) return;
  }
  const OpenFile named(draft, O_CREAT | O_EXCL);
  if (!named.is_open()) ThrowErrno();
  named.Fill(text);
}

}  // namespace

void ReplaceFile(const std::string& file, std::string_view text) {
  const HeldSignals held;
  fs::path draft;
  try {
    fs::path target = fs::weakly_canonical(fs::absolute(file));
    // That leaves a link whose file does not exist yet.
    for (int hops = 0; hops < kMostLinks && fs::is_symlink(target); ++hops)
      target = fs::weakly_canonical(target.parent_path() / fs::read_symlink(target));
    // Renaming over a device, such as /dev/null, would take it away from everyone.
    if (!target.has_filename() || (fs::exists(target) && !fs::is_regular_file(target)))
      throw Error(Printable(file) + ": cannot write it: it is not a regular file");
    fs::create_directories(target.parent_path());
    // A name has at most 255 bytes, and a character up to 4.
    draft =
        target.parent_path() / fmt::format(".{:.50}.{}.tmp", target.filename().string(), gettid());
    WriteDraft(draft, text);
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw Error(fmt::format("{}: cannot write it: {}", Printable(file), error.code().message()));
  }
}

}  // namespace cinn_ir
