#include "graph/notes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace ccsflow {
namespace {

/// A stage may start a note with the file or sample that it is about, which its task's label has.
std::string without_subject(const std::string& note, const std::string& subject) {
  const std::size_t colon = note.find(": ");
  const bool named = colon != note.npos &&
                     (", " + subject + ", ").find(", " + note.substr(0, colon) + ", ") != note.npos;
  return named ? note.substr(colon + 2) : note;
}

}  // namespace

std::string StepNotes::Note::with_subjects() const {
  constexpr std::ptrdiff_t kShown = 3;
  if (subjects[0].empty()) return text;
  const std::ptrdiff_t shown = std::min(kShown, std::ssize(subjects));
  const std::ptrdiff_t others = std::ssize(subjects) - shown;
  return fmt::format("{}{}: {}", fmt::join(subjects.begin(), subjects.begin() + shown, "; "),
                     others > 0 ? fmt::format(" and {} more", others) : "", text);
}

void StepNotes::add(const std::string& subject, const Strings& notes) {
  subjects_.insert(subject);
  for (const std::string& note : notes) {
    std::string text = without_subject(note, subject);
    const auto [entry, fresh] = positions_.try_emplace(text, notes_.size());
    if (fresh) notes_.push_back({std::move(text), {}});
    if (said_.emplace(subject, entry->second).second) {
      notes_[entry->second].subjects.push_back(subject);
    }
  }
}

Strings StepNotes::lines() const {
  static const std::regex folders(R"((^|[\s'"(])/([^\s/]{1,255}/){1,64})");
  Strings lines;
  for (const Note& note : notes_) {
    std::string line = note.subjects.size() == subjects_.size() ? note.text : note.with_subjects();
    std::ranges::replace(line, '\n', ' ');
    lines.push_back(std::regex_replace(line, folders, "$1"));
  }
  return lines;
}

}  // namespace ccsflow
