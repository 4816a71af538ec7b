#include "common/harness.h"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>

namespace cinn_ir::bench {
namespace {

std::map<std::string, std::string> settings;

void AddSetting(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos) Fail("expected key=value, not " + argument);
  settings[argument.substr(0, equals)] = argument.substr(equals + 1);
}

}  // namespace

const std::string& Setting(const std::string& key) {
  const auto found = settings.find(key);
  if (found == settings.end()) Fail("this case needs " + key + "=VALUE");
  return found->second;
}

std::size_t Number(const std::string& key) { return std::stoul(Setting(key)); }

bool IsCounted() { return settings.contains("count"); }

bool CountedCall(const std::function<bool()>& call) {
  bool is_right = call();
  benchmark::DoNotOptimize(is_right);  // A tail call would leave this function early.
  return is_right;
}

void Fail(const std::string& message) {
  std::cerr << message << '\n';
  std::_Exit(EXIT_FAILURE);
}

std::size_t ResidentBytes() {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::size_t from_files = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped >> resident >> from_files)) {
    Fail("cannot read /proc/self/statm");
  }
  return (resident - from_files) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace cinn_ir::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  for (int i = 1; i < argc; ++i) cinn_ir::bench::AddSetting(argv[i]);
  return benchmark::RunSpecifiedBenchmarks() == 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
