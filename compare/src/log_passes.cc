// Follows each function through the dumps of a log.
#include <cinn_ir/functions.h>
#include <cinn_ir/log_reader.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/regression.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "stems.h"

namespace cinn_ir {
namespace {

using Status = Section::Status;

constexpr std::string_view kBareStatements = "statements";

/// One function as one message shows it.
struct Snapshot {
  const LoggedDump* dump;
  std::string subject;
  Program program = {};
  Status failure = Status::kSame;
  std::string error = {};
};

using History = std::vector<const Snapshot*>;

/// What a dump that cannot be read is about: the last function that starts in it.
std::string SubjectOf(std::string_view text) {
  constexpr std::string_view kKeyword = "function ";
  const std::size_t start = text.rfind(kKeyword);
  if (start == std::string_view::npos) return std::string(kBareStatements);
  text.remove_prefix(start);
  return std::string(text.substr(0, text.find_first_of(" (\r\n", kKeyword.size())));
}

std::vector<Snapshot> Read(const SourceText& log, const LoggedDump& dump, Sharing sharing) {
  std::vector<Snapshot> snapshots;
  try {
    const Source source(log, dump.span, sharing);
    ForEachFunction(source.root(), [&](const Node& node, const Path& path) {
      const auto* func = node.As<FuncNode>();
      snapshots.push_back(
          {&dump, func != nullptr ? "function " + func->name.str() : std::string(kBareStatements),
           Program(source, path)});
    });
  } catch (const ParseError& error) {
    snapshots.push_back({&dump,
                         SubjectOf(log.Text(dump.span)),
                         {},
                         dump.is_cut_off ? Status::kCutOff : Status::kUnreadable,
                         error.what()});
  }
  return snapshots;
}

/// A dump continues the history that its thread has for its subject. A thread that has none takes
/// over the latest one, unless it repeats a pass of that: then it works on a namesake.
std::vector<History> Histories(const std::vector<std::vector<Snapshot>>& messages) {
  std::vector<History> histories;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> of_thread;
  std::map<std::string_view, std::size_t> latest;
  for (const std::vector<Snapshot>& message : messages) {
    for (const Snapshot& snapshot : message) {
      const auto [entry, is_new] =
          of_thread.try_emplace({snapshot.subject, snapshot.dump->thread}, histories.size());
      const auto other = is_new && snapshot.subject != kBareStatements
                             ? latest.find(snapshot.subject)
                             : latest.end();
      const auto same_pass = [&](const Snapshot* earlier) {
        return earlier->dump->label == snapshot.dump->label;
      };
      if (other != latest.end() && std::ranges::none_of(histories[other->second], same_pass))
        entry->second = other->second;
      if (entry->second == histories.size()) histories.emplace_back();
      histories[entry->second].push_back(&snapshot);
      latest[snapshot.subject] = entry->second;
    }
  }
  return histories;
}

}  // namespace

Report ComparePasses(const SourceText& log, const CompareOptions& options) {
  const detail::Stems valid(options);
  const std::vector<LoggedDump> dumps = FindDumps(log.text());
  if (dumps.empty()) {
    if (IsLog(log.text()))
      log.Fail({}, "this log has no IR dump in it; was it written with a high enough GLOG_v?");
    log.Fail({},
             "no line has a glog prefix, such as `I1119 10:56:46.273334 69953 "
             "optimize.cc:66]`; a log must be UTF-8 text");
  }
  std::vector<std::vector<Snapshot>> messages(dumps.size());
  ParallelFor(dumps.size(),
              [&](std::size_t i) { messages[i] = Read(log, dumps[i], SharingFor(options)); });

  struct Job {
    const Snapshot* before;
    const Snapshot* after;
    bool skips_a_dump;
  };
  std::vector<Job> jobs;
  const std::vector<History> histories = Histories(messages);
  for (const History& history : histories) {
    const Snapshot* before = nullptr;
    for (std::size_t i = 0; i < history.size(); ++i) {
      jobs.push_back({before, history[i], before != nullptr && before != history[i - 1]});
      if (history[i]->error.empty()) before = history[i];
    }
  }
  Report report{Report::Kind::kPasses, std::vector<Section>(jobs.size())};
  ParallelFor(jobs.size(), [&](std::size_t i) {
    const Snapshot& after = *jobs[i].after;
    Section& section = report.sections[i];
    if (!after.error.empty()) {
      section = {{}, after.failure, after.error};
    } else if (jobs[i].before == nullptr) {
      section.status = Status::kAppeared;
    } else {
      section = CompareSides(jobs[i].before->program, after.program, options);
      // What the options call unchanged may still mean something else, which a proof must see.
      section.lhs = jobs[i].before->program;
      section.rhs = after.program;
      if (jobs[i].skips_a_dump && !section.diff.empty())
        section.note =
            "this includes what the dump before it, which could not be read, may have changed";
    }
    section.title = fmt::format("{}: {} (line {}, thread {})", after.subject, after.dump->label,
                                log.LineOf(after.dump->span.begin), after.dump->thread);
  });
  report.summary =
      fmt::format("{} dumps of {} function{}: {} changed, {} unchanged, {} cut off, {} unreadable",
                  jobs.size(), histories.size(), histories.size() == 1 ? "" : "s",
                  report.Count(Status::kChanged), report.Count(Status::kSame),
                  report.Count(Status::kCutOff), report.Count(Status::kUnreadable));
  return report;
}

}  // namespace cinn_ir
