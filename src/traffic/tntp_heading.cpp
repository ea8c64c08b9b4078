#include "traffic/tntp_heading.hpp"

#include <algorithm>
#include <vector>

namespace poise {
namespace {

using Words = std::vector<std::string_view>;

Words split(std::string_view text, std::string_view marks) {
  Words words;
  for (Index start = 0; start < text.size();) {
    const Index end = std::min(text.find_first_of(marks, start), text.size());
    const std::string_view word = text.substr(start, end - start);
    if (word.find_first_not_of(" ;") != std::string_view::npos) words.push_back(word);
    start = end + 1;
  }
  return words;
}

bool among(std::string_view word, const Words& choices) {
  return std::ranges::find(choices, word) != choices.end();
}

// Where only spaces part the names, some words belong to the name before or after them.
Words names_in(std::string_view comment) {
  for (const std::string_view mark : {"\t", ","}) {
    if (Words names = split(comment, mark); names.size() >= 7) return names;
  }
  Words names;
  std::string_view before;
  for (const std::string_view word : split(comment, " \t,;")) {
    const bool goes_on = among(word, {"node", "flow", "limit", "id"}) || word.starts_with('(') ||
                         among(before, {"flow", "link", "critical", "travel"});
    if (goes_on && !names.empty()) {
      names.back() = {names.back().begin(), word.end()};
    } else {
      names.push_back(word);
    }
    before = word;
  }
  return names;
}

// The name with one of these words, counted from 1: the `usual` one, or else the first, or else 0.
Index field_of(const Words& names, const Words& words, Index usual) {
  const auto matches = [&](std::string_view name) {
    return std::ranges::any_of(split(name, " _-(;"), [&](auto word) { return among(word, words); });
  };
  if (usual <= names.size() && matches(names[usual - 1])) return usual;
  const auto found = std::ranges::find_if(names, matches);
  return found == names.end() ? 0 : static_cast<Index>(found - names.begin()) + 1;
}

}  // namespace

std::optional<TntpHeading> as_heading(std::string_view comment) {
  const Words names = names_in(comment.substr(0, 1000));
  TntpHeading heading{field_of(names, {"toll", "tolls"}, 9), ""};
  Index known = 0;
  const auto expect = [&](Index place, const Words& words) {
    const Index field = field_of(names, words, place);
    known += field > 0 ? 1 : 0;
    if (field > 0 && field != place && heading.misplaced.empty()) heading.misplaced = words.front();
    return field;
  };
  const Index from = expect(1, {"init", "tail", "from"});
  const Index to = expect(2, {"term", "head", "to"});
  expect(3, {"capacity", "cap"});
  expect(4, {"length", "distance"});
  expect(5, {"time", "fft", "fftt", "ftime"});
  expect(6, {"b", "alpha"});
  expect(7, {"power", "beta"});
  // Prose has a few of these words. A heading has most, or fewer and starts with the two nodes.
  const bool starts_with_nodes = from > 0 && to > 0 && from + to <= 5;
  if (known < (starts_with_nodes ? 5U : 6U)) return std::nullopt;
  if (heading.toll_field > 0 && heading.toll_field <= 7) heading.misplaced = "toll";
  return heading;
}

}  // namespace poise
