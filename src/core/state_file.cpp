#include "poise/core/state_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <filesystem>
#include <fstream>

#include "core/check.hpp"
#include "poise/core/digest.hpp"

namespace poise {
namespace {

namespace fs = std::filesystem;

static_assert(std::endian::native == std::endian::little);
constexpr std::string_view signature = "poise checkpoint";

class Writer {
 public:
  explicit Writer(std::ostream& out) : out_(out) {}

  void word(std::uint64_t value) {
    put(&value, sizeof value);
    digest_.add(value);
  }

  template <class Items>
  void list(const Items& items) {
    word(items.size());
    put(items.data(), std::span(items).size_bytes());
    digest_.add_all(items);
  }

  void finish() { word(digest_.value()); }

 private:
  void put(const void* data, Index size) {
    out_.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  }

  std::ostream& out_;
  Digest digest_;
};

class Reader {
 public:
  explicit Reader(std::istream& in) : in_(in) {}

  std::uint64_t word() {
    std::uint64_t value = 0;
    get(&value, sizeof value);
    digest_.add(value);
    return value;
  }

  // The list at most doubles between reads, so a false length runs into the end of the stream.
  template <class Items>
  Items list() {
    const Index size = word();
    Items items;
    while (items.size() < size) {
      const Index held = items.size();
      items.resize(std::min<Index>(size, 2 * held + 4096));
      get(&items[held], std::span(items).subspan(held).size_bytes());
    }
    digest_.add_all(items);
    return items;
  }

  void finish() {
    const std::uint64_t expected = digest_.value();
    if (word() != expected || in_.peek() != std::istream::traits_type::eof()) {
      refuse("the checkpoint is damaged: its checksum is wrong; delete it to start again");
    }
  }

 private:
  void get(void* data, Index size) {
    if (!in_.read(static_cast<char*>(data), static_cast<std::streamsize>(size))) {
      refuse("the checkpoint is damaged: it ends too soon; delete it to start again");
    }
  }

  std::istream& in_;
  Digest digest_;
};

std::error_code last_error() { return {errno != 0 ? errno : EIO, std::generic_category()}; }

std::error_code write_to_disk(const State& state, const fs::path& path, const fs::path& replaced) {
  errno = 0;
  std::ofstream out(path, std::ios::binary);
  if (!out) return last_error();
  std::error_code absent;  // there is no earlier file, or its disk keeps no modes
  if (const fs::file_status earlier = fs::status(replaced, absent); !absent) {
    fs::permissions(path, earlier.permissions(), absent);
  }
  errno = 0;
  write_state(state, out);
  out.close();
  if (!out) return last_error();
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return last_error();
  const std::error_code error = ::fsync(descriptor) == 0 ? std::error_code() : last_error();
  ::close(descriptor);
  return error;
}

}  // namespace

void write_state(const State& state, std::ostream& out) {
  out << signature;
  Writer writer(out);
  writer.word(static_cast<std::uint64_t>(state.version));
  writer.word(state.fields.size());
  for (const auto& [name, values] : state.fields) {
    writer.list(name);
    writer.list(values);
  }
  writer.finish();
}

State read_state(std::istream& in) {
  std::string start(signature.size(), ' ');
  in.read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start != signature) refuse("this is not a checkpoint of poise; name one, or a new file");
  Reader reader(in);
  State state{.version = static_cast<int>(std::min<std::uint64_t>(reader.word(), INT32_MAX)),
              .fields = {}};
  check_state_version(state.version);
  for (std::uint64_t left = reader.word(); left > 0; --left) {
    auto name = reader.list<std::string>();
    state.fields[std::move(name)] = reader.list<Vector>();
  }
  reader.finish();
  return state;
}

void save_state(const State& state, const std::string& path) {
  static std::atomic<Index> saves = 0;
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  const fs::path partial =
      target.parent_path() / concat(".poise-", ::getpid(), "-", ++saves, ".partial");
  if (!error) error = write_to_disk(state, partial, target);
  if (!error) fs::rename(partial, target, error);
  if (!error) return;
  const std::string reason = error.message();
  fs::remove(partial, error);
  refuse("cannot write it: ", reason);
}

std::optional<State> load_state(const std::string& path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::not_found) return std::nullopt;
  if (error) refuse("cannot read it: ", error.message());
  if (type != fs::file_type::regular) refuse("this is not a plain file; name one, or a new file");
  std::ifstream in(path, std::ios::binary);
  if (!in) refuse("cannot read it: ", last_error().message());
  if (in.peek() == std::istream::traits_type::eof()) return std::nullopt;
  return read_state(in);
}

}  // namespace poise
