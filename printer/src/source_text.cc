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

  /// Whether the byte at `offset` is the last of a line end.
  bool EndsLine(std::size_t offset) const {
    return text[offset] == '\n' ||
           (text[offset] == '\r' && !text.substr(offset + 1).starts_with('\n'));
  }
  std::size_t CountLineEnds(std::size_t begin, std::size_t end) const {
    const std::string_view part = text.substr(begin, end - begin);
    std::uint32_t count = 0;
    if (!part.contains('\r')) {
      for (const char c : part) count += c == '\n' ? 1 : 0;
    } else {
      for (std::size_t at = begin; at < end; ++at) count += EndsLine(at) ? 1 : 0;
    }
    return count;
  }

  /// How many lines end before each page of the text, and in all. Most texts are never asked.
  const std::vector<std::uint32_t>& LinesBefore() const {
    std::call_once(once, [&] {
      constexpr std::size_t kStretch = 1 << 21;
      lines_before.push_back(0);
      for (std::size_t begin = 0; begin <= text.size(); begin += kPage) {
        lines_before.push_back(lines_before.back() +
                               CountLineEnds(begin, std::min(begin + kPage, text.size())));
        if (begin > 0 && begin % kStretch == 0) Forget(begin - kStretch, begin);
      }
    });
    return lines_before;
  }

  /// The offset just after the end of line `number`; the end of the text for the last line.
  std::uint32_t After(std::size_t number) const {
    if (number == 0) return text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    const std::vector<std::uint32_t>& before = LinesBefore();
    if (number > before.back()) return text.size();
    const std::size_t page =
        std::lower_bound(before.begin(), before.end(), number) - before.begin() - 1;
    std::size_t at = page * kPage;
    for (std::size_t left = number - before[page]; left > 0; ++at) left -= EndsLine(at) ? 1 : 0;
    return at;
  }

  static constexpr std::size_t kPage = 256;

  std::string name;
  std::string owned;
  std::string_view text;
  bool is_mapped = false;
  mutable std::once_flag once;
  mutable std::vector<std::uint32_t> lines_before;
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

std::size_t SourceText::line_count() const { return data_->LinesBefore().back() + 1; }

std::size_t SourceText::LineOf(std::uint32_t offset) const {
  const std::size_t end = std::min<std::size_t>(offset, text().size());
  const std::size_t page = end / Data::kPage;
  return 1 + data_->LinesBefore()[page] + data_->CountLineEnds(page * Data::kPage, end);
}

Span SourceText::Line(std::size_t number) const {
  if (number == 0 || number > line_count())
    throw Error(fmt::format("{} has no line {}", Printable(name()), number));
  Span line = {data_->After(number - 1), data_->After(number)};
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
