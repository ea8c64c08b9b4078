#include <nanobind/ndarray.h>

#include <tuple>

#include "callback.hpp"
#include "poise/core/interrupt.hpp"
#include "poise/core/machine.hpp"
#include "poise/core/matrix.hpp"

namespace poise::python {
namespace {

template <class T>
using Flat = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const Flat<T>& array) {
  return {array.data(), array.size()};
}

Order order_of(bool by_columns) { return by_columns ? Order::column_major : Order::row_major; }

void check_signals() {
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) pass_on(nb::python_error());
}

}  // namespace

void bind_core(nb::module_& module) {
  set_interrupt_check(check_signals);
  module.def("instruction_set", &instruction_set,
             "The vector instructions in use: 'avx512', 'avx2' or 'baseline'.");

  // An ndarray takes the GIL itself when its last owner lets go.
  nb::class_<Matrix>(module, "Matrix", "A view of the caller's arrays, which it keeps alive.")
      .def_static("dense",
                  [](Index rows, Index columns, const Flat<double>& values, bool by_columns) {
                    return Matrix::view({rows, columns}, span_of(values), order_of(by_columns),
                                        std::make_shared<Flat<double>>(values));
                  })
      .def_static("sparse", [](Index rows, Index columns, const Flat<std::int64_t>& starts,
                               const Flat<std::int32_t>& indices, const Flat<double>& values,
                               bool by_columns) {
        auto arrays = std::make_tuple(starts, indices, values);
        return Matrix::view({rows, columns}, {span_of(starts), span_of(indices), span_of(values)},
                            order_of(by_columns),
                            std::make_shared<decltype(arrays)>(std::move(arrays)));
      });
}

}  // namespace poise::python
