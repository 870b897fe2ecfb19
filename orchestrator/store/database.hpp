#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>

#include "support/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace ccsflow {

/// The row that a query is at.
class Columns {
 public:
  explicit Columns(sqlite3_stmt* statement) : statement_(statement) {}

  /// Each call reads the next column.
  std::string text();
  std::int64_t integer();

 private:
  sqlite3_stmt* statement_;
  int next_ = 0;
};

/// A SQLite connection. Writes gather in one transaction until commit().
class Database {
 public:
  /// A reader drops writes, and sees an empty database where there is no file.
  enum class Access { kReader, kWriter };
  using Value = std::variant<std::int64_t, std::string_view>;
  using Values = std::initializer_list<Value>;

  Database(const fs::path& file, Access access);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  bool writable() const { return access_ == Access::kWriter; }
  /// `sql` must be a literal: its prepared form is kept by address.
  void query(const char* sql, Values values, const std::function<void(Columns)>& each_row);
  void write(const char* sql, Values values);
  std::int64_t last_id() const;

  void commit();
  /// Leaves the writes for a later commit if a reader is in the way.
  void try_commit();

 private:
  void migrate();
  void execute(const char* script);
  void check(int code) const;

  fs::path file_;
  Access access_;
  sqlite3* handle_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace ccsflow
