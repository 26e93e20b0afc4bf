#pragma once

// An app's view of the config file. Every rank holds the same one, and nothing here is collective.

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <halocart/base/box.hpp>
#include <halocart/geometry/interpolation.hpp>
#include <halocart/geometry/position.hpp>
#include <halocart/grid/grid.hpp>

namespace halocart::app {

namespace detail {
struct Document;
struct CompiledFormula;
}  // namespace detail

/// A number, or arithmetic in some variables.
class Formula {
 public:
  /// Throws Error where `text` is no formula in these variables. Formulas with different names get
  /// independent numbers from `random()`.
  Formula(const std::string& text, const std::vector<std::string>& variables,
          std::string_view name = "");
  explicit Formula(double constant) : constant_(constant) {}

  /// The values are those of the variables, in their order. Throws Error for another count.
  double operator()(std::initializer_list<double> values) const;
  /// The same for a point of a field. Only this form can give `random()` its numbers.
  double operator()(std::initializer_list<double> values, const Position& at) const;
  /// Whether it has that variable, or for "random" that function.
  [[nodiscard]] bool uses(std::string_view variable) const;
  /// The value, where it uses no variable.
  [[nodiscard]] std::optional<double> constant() const { return constant_; }

 private:
  std::shared_ptr<detail::CompiledFormula> compiled_;
  std::optional<double> constant_;
};

/// A table of the config; one that the file lacks is empty. Asking for a key makes it known, and
/// the driver refuses a config with keys that nobody asked for. A value that is missing or of the
/// wrong kind throws an Error that names the file, line and key.
class Table {
 public:
  [[nodiscard]] bool has(std::string_view key) const;
  [[nodiscard]] bool has_table(std::string_view key) const;
  [[nodiscard]] bool has_list(std::string_view key) const;
  /// For a table whose keys the user chooses: all of them, each with its text, or with its number,
  /// true or false as it is spelt.
  [[nodiscard]] std::map<std::string, std::string> entries() const;

  /// T is bool, std::int64_t, double or std::string; a std::array of three of the first three; or a
  /// std::vector of double, Point or std::string. Numbers are finite; `1` serves for `1.0`, and
  /// `1e6` for 1000000.
  template <class T>
  [[nodiscard]] T get(std::string_view key) const;
  template <class T>
  [[nodiscard]] T get(std::string_view key, const T& fallback) const;
  /// A number above 0, and a whole number from 0 up.
  [[nodiscard]] double positive(std::string_view key, std::optional<double> fallback = {}) const;
  [[nodiscard]] std::int64_t count(std::string_view key, std::int64_t fallback) const;
  /// A point within the grid's domain.
  [[nodiscard]] Point point(std::string_view key, const Grid& grid) const;
  /// Seconds from 0 up, given as a number or as "HH:MM:SS" or "DAYS-HH:MM:SS".
  [[nodiscard]] double duration(std::string_view key) const;

  /// One of `choices`; the first is the default.
  [[nodiscard]] std::string choice(std::string_view key,
                                   const std::vector<std::string>& choices) const;
  [[nodiscard]] Interpolation interpolation(std::string_view key, Interpolation fallback) const;
  [[nodiscard]] Formula formula(std::string_view key,
                                const std::vector<std::string>& variables) const;
  /// An input file, relative to the config file. The driver will not overwrite it, and refuses a
  /// restart if its content has changed.
  [[nodiscard]] std::filesystem::path path(std::string_view key) const;

  /// Declares keys of which a config gives only one. If `--set` gives one, the file's others are
  /// dropped. Call it before you read them.
  void alternatives(const std::vector<std::string>& keys) const;

  [[nodiscard]] Table table(std::string_view key) const;
  /// A list of tables; empty where the key is missing.
  [[nodiscard]] std::vector<Table> tables(std::string_view key) const;

  /// Throws an Error such as "heat.toml:12: heat.diffusivity " followed by `problem`.
  [[noreturn]] void refuse(std::string_view key, const std::string& problem) const;
  /// Refuses the first key, here or below, that nobody has asked for, and lists those that its
  /// table takes.
  void refuse_unknown_keys() const;

 private:
  friend struct detail::Document;
  Table(std::shared_ptr<detail::Document> document, const void* node, std::string name);

  [[nodiscard]] const void* find(std::string_view key) const;
  [[nodiscard]] const void* require(std::string_view key) const;
  [[nodiscard]] std::string as_text(std::string_view key) const;
  [[nodiscard]] std::string name_of(std::string_view key) const;

  std::shared_ptr<detail::Document> document_;
  const void* node_;  ///< null where the table is missing
  std::string name_;
};

}  // namespace halocart::app
