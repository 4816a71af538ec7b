// What each name means at one point of a text. The printer keeps the same table as the parser, so
// it knows when a bare name would be read as something else.
#pragma once

#include <cinn_ir/detail/mix.h>
#include <cinn_ir/func.h>

#include <array>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace cinn_ir::text {

struct Word {
  struct Meaning {
    Node entity;
    std::uint64_t order = 0;  ///< Later definitions have higher ones; a free tensor has 0.
  };

  Name name;
  std::string_view text;
  std::uint64_t hash = 0;
  bool is_pinned = false;      ///< Something holds it across statements.
  bool is_identifier = false;  ///< It can be written without backquotes.
  bool is_reserved = false;    ///< In some places it is a keyword or a type.
  std::optional<Type> type;    ///< The built-in type of this name.

  // Variables, tensors and buffers have separate names: a dump may have `k[k]`.
  Meaning var;
  Meaning tensor;
  Meaning buffer;
  /// The variable of this name that was made last, to save interning it again.
  Var last_var;

  /// Whether `word[...]` goes through the variable, and not to a tensor.
  bool indexes_var() const { return var.order > tensor.order; }
};

/// Whether a variable can be indexed, if its type is not that of one number.
enum class Indexable : bool { kNo, kYes };

class Words {
 public:
  static constexpr std::size_t kShort = 16;

  Words() = default;
  ~Words();
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;

  Word& Get(std::string_view text) {
    const auto found = table_.find(ByText{text, detail::HashOfName(text)});
    return found != table_.end() ? **found : Add(text);
  }
  /// The same, for at most kShort bytes, none of them 0. That many can be read from their start.
  Word& GetShort(std::string_view text) {
    static constexpr std::uint64_t kOnes[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    std::uint64_t bytes[2];
    std::uint64_t mask[2];
    std::memcpy(bytes, text.data(), kShort);
    std::memcpy(mask, reinterpret_cast<const char*>(kOnes) + kShort - text.size(), kShort);
    const std::uint64_t low = bytes[0] & mask[0];
    const std::uint64_t high = bytes[1] & mask[1];
    Spelled& entry = spelled_[detail::Mix(high, low) >> (64 - kSpelledBits)];
    if (entry.low != low || entry.high != high) entry = {low, high, &GetApart(text)};
    return *entry.word;
  }
  Word& Get(const Name& name) {
    if (name.empty()) return Find(name);
    Word*& recent = recent_[name.header()->slot() % kRecent];
    if (recent == nullptr || recent->name != name) recent = &Find(name);
    return *recent;
  }

  /// Dumps number their names, so most words are used for a few lines only. Now and then this
  /// drops the new words that are not pinned and mean nothing.
  void Sweep(const Word* keep) {
    if (young_.size() >= kMostYoung) SweepNow(keep);
  }

  /// Brings `entity`, whose name is `word`, into scope. A buffer brings its own view.
  void Define(Word& word, const Node& entity, Indexable indexable = Indexable::kYes);
  std::size_t depth() const { return trail_.size(); }
  void PopTo(std::size_t depth);

  /// Defines a name that has no meaning yet, until EndFunction and whatever the depth.
  /// A free one is only remembered: its bare name is still a variable.
  void DefineForFunction(Word& word, const Node& entity, bool is_free);
  void EndFunction();

  /// The word that names the buffer spelled `word`: `_A` is the buffer of tensor `A`.
  Word& BufferWord(Word& word) {
    return !word.buffer.entity.defined() && word.text.size() > 1 && word.text[0] == '_'
               ? Get(word.text.substr(1))
               : word;
  }

 private:
  static constexpr std::size_t kRecent = 128;
  static constexpr std::size_t kMostYoung = 512;
  static constexpr int kSpelledBits = 7;

  /// A word that was just read, by its bytes. Finding it there takes no hash and no comparison of
  /// strings.
  struct Spelled {
    std::uint64_t low;
    std::uint64_t high;
    Word* word;
  };
  struct ByText {
    std::string_view text;
    std::uint64_t hash;
  };
  struct Hash {
    using is_transparent = void;
    using is_avalanching = void;
    std::size_t operator()(const Word* word) const { return word->hash; }
    std::size_t operator()(const ByText& key) const { return key.hash; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Word* a, const Word* b) const { return a == b; }
    bool operator()(const ByText& key, const Word* word) const {
      return key.hash == word->hash && key.text == word->text;
    }
  };

  [[gnu::noinline]] Word& GetApart(std::string_view text) { return Get(text); }
  Word& Find(const Name& name);
  Word& Add(Name name);
  static void Delete(Word* word);
  void SweepNow(const Word* keep);
  void Set(Word::Meaning& meaning, Word::Meaning value);

  boost::unordered_flat_set<Word*, Hash, Equal> table_;
  std::array<Word*, kRecent> recent_ = {};
  std::array<Spelled, 1 << kSpelledBits> spelled_ = {};
  std::vector<Word*> young_;
  std::vector<std::pair<Word::Meaning*, Word::Meaning>> trail_;
  std::vector<Word::Meaning*> for_function_;
  std::uint64_t order_ = 1;
};

/// The length of the identifier that `text` starts with; 0 if there is none.
std::size_t IdentifierLength(std::string_view text);

inline constexpr std::string_view kInitSuffix = "__reduce_init";

/// The buffer that a name stands for when nothing declares it.
Buffer UndeclaredBuffer(const Name& name);

/// The type of a loop's or an axis's variable when the text does not state one.
Type ImpliedType(const Expr& begin, const Expr& end);

}  // namespace cinn_ir::text
