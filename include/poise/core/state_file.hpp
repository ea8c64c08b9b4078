// A `State` as a file. It holds only names and numbers, so reading one runs no code.
//
// After the 16 bytes "poise checkpoint" come little-endian 64-bit words: the format's version, the
// number of fields, each field, and a `Digest` of all these. A field is the length of its name, the
// name, the number of its values, and the values as doubles.
#pragma once

#include <iosfwd>
#include <string>

#include "poise/core/state.hpp"

namespace poise {

void write_state(const State& state, std::ostream& out);

/// Refuses anything but a whole state in a format that this release reads. It allocates in
/// proportion to what the stream holds, whatever that declares.
State read_state(std::istream& in);

/// Replaces the file only once the new one is whole and on the disk. Throws `InvalidArgument` if it
/// cannot.
void save_state(const State& state, const std::string& path);

/// Empty if there is no such file, or nothing in it.
std::optional<State> load_state(const std::string& path);

}  // namespace poise
