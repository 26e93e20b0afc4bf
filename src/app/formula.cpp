#include <algorithm>
#include <numbers>

#include <muParser.h>

#include <halocart/app/config.hpp>
#include <halocart/stencil/random.hpp>

#include "app/library.hpp"

namespace halocart::app {

struct detail::CompiledFormula {
  mu::Parser parser;
  std::vector<double> values;
  std::vector<std::string> used;
  std::uint64_t stream = 0;  ///< of its random numbers
};

namespace {

/// What `random` draws from. Before version 2.3.4, muParser hands a function nothing but numbers.
thread_local struct {
  std::uint64_t stream;
  Position at;
  std::int64_t drawn;
} draws;

double draw(double seed) {
  return random(detail::checksum_of(draws.stream, seed + 0.0), draws.at, draws.drawn++);
}

/// muParser has no optional arguments, so `random()` becomes `random(0)`.
std::string with_seeds(std::string_view text) {
  constexpr std::string_view call = "random(";
  std::string seeded;
  for (std::size_t at = text.find(call); at != std::string_view::npos; at = text.find(call)) {
    seeded += text.substr(0, at + call.size());
    text.remove_prefix(at + call.size());
    if (text.find_first_not_of(' ') == text.find(')')) seeded += '0';
  }
  return seeded.append(text);
}

/// muParser takes a lone = for an assignment, and a < x < b for (a < x) < b. It has parsed `text`.
void require_plain_comparisons(const std::string& text) {
  std::vector<bool> compared{false};  // in the present operand, for each open bracket
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(') compared.push_back(false);
    if (letter == ')' && compared.size() > 1) compared.pop_back();
    if (std::string_view("&|?:,").find(letter) != std::string_view::npos) compared.back() = false;
    if (std::string_view("<>!=").find(letter) == std::string_view::npos) continue;
    if (text[at + 1] == '=') {
      ++at;
    } else if (letter == '=') {
      detail::fail("it has a lone =; compare with ==");
    }
    if (compared.back()) detail::fail("it has a chain of comparisons; write a < x && x < b");
    compared.back() = true;
  }
}

}  // namespace

Formula::Formula(const std::string& text, const std::vector<std::string>& variables,
                 std::string_view name)
    : compiled_(std::make_shared<detail::CompiledFormula>()) {
  auto& [parser, values, used, stream] = *compiled_;
  stream = detail::checksum_of(name);
  values.resize(variables.size());
  // muParser has it from version 2.3.5, and would work it out once on each rank.
  if (text.find("rnd") != std::string::npos && std::ranges::count(variables, "rnd") == 0) {
    detail::fail("rnd() would give other numbers on another split; use random()");
  }
  if (text.find("random(") != std::string::npos) {
    if (std::ranges::count(variables, "x") == 0)
      detail::fail(
          "random() gives a number for each point, so it is only for formulas in x, y and z");
    used.emplace_back("random");
  }
  std::string names;
  try {
    // muParser's own _pi has only 13 digits.
    parser.ClearConst();
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineConst("e", std::numbers::e);
    for (std::size_t n = 0; n < variables.size(); ++n) {
      parser.DefineVar(variables[n], &values[n]);
      names.append(n == 0 ? "" : ", ").append(variables[n]);
    }
    if (uses("random")) parser.DefineFun("random", draw, false);
    parser.SetExpr(with_seeds(text));
    const double value = parser.Eval();
    if (parser.GetNumResults() != 1)
      detail::fail("it has a comma outside a function; write 0.5, not 0,5");
    for (const auto& variable : parser.GetUsedVar()) used.push_back(variable.first);
    if (used.empty()) constant_ = value;
  } catch (const mu::Parser::exception_type& error) {
    std::string reason = error.GetMsg();
    if (reason.ends_with('.')) reason.pop_back();
    detail::fail(reason, ". The variables are ", names,
                 error.GetToken().starts_with("rand") ? "; random numbers are written random()"
                                                      : "; powers are written a^b");
  }
  require_plain_comparisons(text);
}

double Formula::operator()(std::initializer_list<double> values) const {
  if (uses("random"))
    detail::fail(
        "a formula has random(), but the app evaluates it without the Position of a point");
  return (*this)(values, {});
}

double Formula::operator()(std::initializer_list<double> values, const Position& at) const {
  if (compiled_ && values.size() != compiled_->values.size()) {
    detail::fail("a formula of ", compiled_->values.size(), " variables was called with ",
                 values.size(), " values; pass one for each variable, in their order");
  }
  if (constant_) return *constant_;
  std::ranges::copy(values, compiled_->values.begin());
  draws = {compiled_->stream, at, 0};
  return compiled_->parser.Eval();
}

bool Formula::uses(std::string_view variable) const {
  return compiled_ && std::ranges::find(compiled_->used, variable) != compiled_->used.end();
}

}  // namespace halocart::app
