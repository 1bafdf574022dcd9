// Both ends come from one build, so plain fields cross as their bytes.
#include "sandbox/native/orders.h"

#include <sys/socket.h>

#include <algorithm>
#include <tuple>

namespace stockade::sandbox {
namespace {

auto fields_of_orders(auto& orders) {
  auto& job = orders.job;
  return std::tie(job.arguments, job.environment, job.limits, job.file_bytes, job.is_confined,
                  job.readable, job.writable, job.working_folder, job.processes, job.stack_bytes,
                  orders.program, orders.library, orders.temporary_folder,
                  orders.inherited_environment, orders.landlock_version, orders.input_is_terminal);
}

auto fields_of_verdict(auto& verdict) {
  return std::tie(verdict.failure, verdict.status, verdict.message, verdict.wait_status,
                  verdict.killed, verdict.cpu, verdict.wall, verdict.peak_memory_bytes,
                  verdict.peak_resident_bytes);
}

template <class T>
void append(std::string& bytes, const T& field) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
  } else {
    append(bytes, field.size());
    for (const auto& item : field) append(bytes, item);
  }
}

void send_fields(int channel, const auto& fields) {
  std::string bytes;
  std::apply([&](const auto&... field) { (append(bytes, field), ...); }, fields);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t count = TEMP_FAILURE_RETRY(send(channel, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (count < 0) return;
    rest.remove_prefix(count);
  }
}

bool receive_bytes(int channel, void* into, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(recv(channel, static_cast<char*>(into) + done, size - done, 0));
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

template <class T>
bool receive(int channel, T& field) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return receive_bytes(channel, &field, sizeof field);
  } else {
    size_t size = 0;
    if (!receive(channel, size)) return false;
    field.resize(size);
    if constexpr (std::is_same_v<T, std::string>) {
      return receive_bytes(channel, field.data(), size);
    } else {
      return std::ranges::all_of(field, [&](auto& item) { return receive(channel, item); });
    }
  }
}

bool receive_fields(int channel, const auto& fields) {
  return std::apply([&](auto&... field) { return (receive(channel, field) && ...); }, fields);
}

}  // namespace

void send_orders(int channel, const Orders& orders) {
  send_fields(channel, fields_of_orders(orders));
}

void send_verdict(int channel, const Verdict& verdict) {
  send_fields(channel, fields_of_verdict(verdict));
}

std::optional<Orders> receive_orders(int channel) {
  Orders orders;
  if (!receive_fields(channel, fields_of_orders(orders))) return std::nullopt;
  return orders;
}

std::optional<Verdict> receive_verdict(int channel) {
  Verdict verdict;
  if (!receive_fields(channel, fields_of_verdict(verdict))) return std::nullopt;
  return verdict;
}

}  // namespace stockade::sandbox
