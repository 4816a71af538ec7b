#include <cinn_ir/escape.h>
#include <cinn_ir/source_text.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <system_error>
#include <vector>

namespace cinn_ir {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

[[noreturn]] void FailOnFile(const std::string& name, std::string_view cause) {
  throw ParseError(fmt::format("{}: {}", Printable(name), cause), {});
}

void RequireWithinLimit(const std::string& name, std::size_t size) {
  if (size > kMaxTextSize) FailOnFile(name, "the text is larger than the limit of 2 GiB");
}

bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

std::size_t CountCharacters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), StartsCharacter);
}

std::string ForDisplay(std::string_view text) {
  std::string line(text);
  std::replace(line.begin(), line.end(), '\t', ' ');
  return Printable(line);
}

}  // namespace

std::string MarkedLine::Underline() const {
  return std::string(CountCharacters(before), ' ') + '^' +
         std::string(std::max<std::size_t>(CountCharacters(marked), 1) - 1, '~');
}

struct SourceText::Data {
  ~Data() {
    if (is_mapped) munmap(const_cast<char*>(text.data()), text.size());
  }

  void Forget(std::size_t begin, std::size_t end) const {
    if (!is_mapped) return;
    begin -= begin % static_cast<std::size_t>(getpagesize());
    madvise(const_cast<char*>(text.data()) + begin, end - begin, MADV_DONTNEED);
  }

  /// Where each line starts. Most texts are never asked.
  const std::vector<std::uint32_t>& LineStarts() const {
    std::call_once(once, [&] {
      constexpr std::size_t kStretch = 1 << 21;
      line_starts.push_back(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
      for (std::size_t begin = 0; begin < text.size(); begin += kStretch) {
        const std::string_view seen = text.substr(0, begin + kStretch);
        std::size_t feed = seen.find('\n', begin);
        std::size_t carriage = seen.find('\r', begin);
        for (std::size_t end = 0; (end = std::min(feed, carriage)) != std::string_view::npos;) {
          if (end == feed || !text.substr(end + 1).starts_with('\n'))
            line_starts.push_back(end + 1);
          (end == feed ? feed : carriage) = seen.find(text[end], end + 1);
        }
        Forget(begin, seen.size());
      }
    });
    return line_starts;
  }

  std::string name;
  std::string owned;
  std::string_view text;
  bool is_mapped = false;
  mutable std::once_flag once;
  mutable std::vector<std::uint32_t> line_starts;
};

SourceText::SourceText(std::string name, std::string text) : data_(std::make_shared<Data>()) {
  RequireWithinLimit(name, text.size());
  data_->name = std::move(name);
  data_->text = data_->owned = std::move(text);
}

void SourceText::Forget(Span span) const { data_->Forget(span.begin, span.end); }

SourceText SourceText::Copy(std::string_view name, std::string_view text) {
  RequireWithinLimit(std::string(name), text.size());
  return {std::string(name), std::string(text)};
}

SourceText SourceText::Read(const std::string& path) {
  const bool is_stdin = path == "-";
  const std::string name = is_stdin ? "<stdin>" : path;
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> opened(
      is_stdin ? nullptr : std::fopen(path.c_str(), "rbe"));
  std::FILE* const file = is_stdin ? stdin : opened.get();
  struct stat status = {};
  const auto fail = [&] {
    FailOnFile(name, "cannot read it: " + std::generic_category().message(errno));
  };
  if (file == nullptr || fstat(fileno(file), &status) != 0) fail();
  RequireWithinLimit(name, status.st_size);
  constexpr off_t kLargestCopied = 16 << 20;
  if (!is_stdin && status.st_size > kLargestCopied) {
    SourceText mapped(name, {});
    const void* memory = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    if (memory == MAP_FAILED) fail();
    mapped.data_->text = {static_cast<const char*>(memory),
                          static_cast<std::size_t>(status.st_size)};
    mapped.data_->is_mapped = true;
    return mapped;
  }
  std::string text;
  text.reserve(status.st_size);
  std::vector<char> chunk(std::size_t{1} << 16);
  while (std::feof(file) == 0) {
    const std::size_t count = std::fread(chunk.data(), 1, chunk.size(), file);
    if (std::ferror(file) != 0) fail();
    RequireWithinLimit(name, text.size() + count);
    text.append(chunk.data(), count);
  }
  return {name, std::move(text)};
}

const std::string& SourceText::name() const { return data_->name; }

std::string_view SourceText::text() const { return data_->text; }

std::size_t SourceText::line_count() const { return data_->LineStarts().size(); }

std::size_t SourceText::LineOf(std::uint32_t offset) const {
  const std::vector<std::uint32_t>& starts = data_->LineStarts();
  return std::upper_bound(starts.begin() + 1, starts.end(), offset) - starts.begin();
}

Span SourceText::Line(std::size_t number) const {
  const std::vector<std::uint32_t>& starts = data_->LineStarts();
  Span line = {starts.at(number - 1),
               number < starts.size() ? starts[number] : static_cast<std::uint32_t>(text().size())};
  while (line.end > line.begin && (text()[line.end - 1] == '\n' || text()[line.end - 1] == '\r'))
    --line.end;
  return line;
}

Position SourceText::PositionOf(std::uint32_t offset) const {
  const std::size_t line = LineOf(offset);
  return {line, 1 + CountCharacters(Text({std::min(Line(line).begin, offset), offset}))};
}

MarkedLine SourceText::Mark(Span span) const {
  constexpr std::uint32_t kMostBefore = 110;
  constexpr std::uint32_t kMostMarked = 160;
  constexpr std::uint32_t kMostAfter = 90;
  const Span line = Line(LineOf(span.begin));
  const auto whole_character = [&](std::uint32_t offset) {
    for (int i = 0; i < 3 && offset < line.end && !StartsCharacter(text()[offset]); ++i) ++offset;
    return offset;
  };
  const std::uint32_t begin = std::clamp(span.begin, line.begin, line.end);
  const std::uint32_t end =
      whole_character(std::clamp(span.end, begin, std::min(line.end, begin + kMostMarked)));
  const std::uint32_t from =
      begin - line.begin > kMostBefore ? whole_character(begin - kMostBefore) : line.begin;
  const std::uint32_t to =
      end < span.end ? end : whole_character(std::min(line.end, end + kMostAfter));
  return {(from > line.begin ? "..." : "") + ForDisplay(Text({from, begin})),
          ForDisplay(Text({begin, end})),
          ForDisplay(Text({end, to})) + (to < line.end ? "..." : "")};
}

std::string SourceText::Report(Span span, std::string_view message) const {
  const Position position = PositionOf(span.begin);
  MarkedLine line = Mark(span);
  line.before.erase(0, line.before.find_first_not_of(' '));
  return fmt::format("{}:{}:{}: {}\n    {}{}{}\n    {}", Printable(name()), position.line,
                     position.column, message, line.before, line.marked, line.after,
                     line.Underline());
}

void SourceText::Fail(Span span, std::string_view message) const {
  throw ParseError(Report(span, message), PositionOf(span.begin));
}

}  // namespace cinn_ir
