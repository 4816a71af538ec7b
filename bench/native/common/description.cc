#include "common/description.h"

#include <fstream>
#include <utility>

#include "common/harness.h"

namespace cinn_ir::bench {
namespace {

class FileReader {
 public:
  explicit FileReader(const std::string& path) : path_(path), in_(path) {}

  template <class T>
  void Read(std::vector<T>& items) {
    std::size_t count = 0;
    Read(count);
    items.resize(count);
    for (T& item : items) Read(item);
  }

 private:
  template <class T>
  void Read(T& word) {
    if (!(in_ >> word)) Fail("cannot read " + path_);
  }
  void Read(TensorDescription& tensor) {
    Read(tensor.name);
    Read(tensor.shape);
  }
  void Read(Description& description) {
    Read(description.tensors);
    Read(description.variables);
    Read(description.code);
  }

  std::string path_;
  std::ifstream in_;
};

}  // namespace

std::vector<Description> ReadDescriptions(const std::string& key) {
  std::vector<Description> descriptions;
  FileReader(Setting(key)).Read(descriptions);
  return descriptions;
}

Description ReadDescription(const std::string& key) {
  return std::move(ReadDescriptions(key).at(0));
}

}  // namespace cinn_ir::bench
