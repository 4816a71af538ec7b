#include <cinn_ir/error.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/replace_file.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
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
    draft =
        target.parent_path() / fmt::format(".{:.100}.{}.tmp", target.filename().string(), gettid());
    std::FILE* const out = std::fopen(draft.c_str(), "wbe");
    if (out == nullptr) throw std::system_error(errno, std::generic_category());
    const bool written = std::fwrite(text.data(), 1, text.size(), out) == text.size() &&
                         std::fflush(out) == 0 && fsync(fileno(out)) == 0;
    const int cause = errno;
    if (std::fclose(out) != 0 || !written)
      throw std::system_error(written ? errno : cause, std::generic_category());
    if (fs::exists(target)) fs::permissions(draft, fs::status(target).permissions());
    fs::rename(draft, target);
  } catch (const std::system_error& error) {
    std::error_code ignored;
    fs::remove(draft, ignored);
    throw Error(fmt::format("{}: cannot write it: {}", Printable(file), error.code().message()));
  }
}

}  // namespace cinn_ir
