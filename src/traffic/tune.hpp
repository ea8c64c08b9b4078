#pragma once
#include <chrono>
#include <cstdio>
#include <cstdlib>
#define TUNE(name, value) ([] { static const double v = std::getenv(#name) ? std::atof(std::getenv(#name)) : (value); return v; }())
inline double tnow() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }
