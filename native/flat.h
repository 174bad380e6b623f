/* clSetKernelArg takes a driver a few nanoseconds, less than running steps would. So the checker gives its usual
 * clearances in a flat form, which is compared here with no dispatch and no frame. */
#ifndef CLCHECK_FLAT_H
#define CLCHECK_FLAT_H
#include "forward.h"

#pragma GCC visibility push(hidden)

typedef int32_t set_argument(uint64_t kernel, uint32_t index, uint64_t size, const void *value);
typedef int32_t set_argument_through(uint64_t kernel, uint32_t index, uint64_t size, const void *value, void *real,
                                     void *caller);

int32_t flat_refused(uint64_t kernel, uint32_t index, uint64_t size, const void *value, int32_t status,
                     const struct shape *shape, void *real, void *caller);

INLINE bool within(uint64_t value, struct bounds bounds) { return value - bounds.low <= bounds.span; }

/* Takes no detour for a record that shares its bucket; the general path finds those. */
INLINE struct record *record_nearby(uint64_t handle) {
  struct record *record = PEEK(*bucket_of(PEEK(handle_table), handle));
  for (int i = 0; likely(record) && unlikely(PEEK(record->handle) != handle); i++)
    record = i < 3 && PEEK(record->next) ? record_at(PEEK(record->next)) : NULL;
  return record;
}

INLINE int32_t set_flat(uint64_t handle, uint32_t index, uint64_t size, const void *value, void *real,
                        const struct shape *shape, set_argument_through *general) {
  const struct record *subject = record_nearby(handle);
  const struct kernel *kernel = likely(subject) ? PEEK(subject->kernel) : NULL;
  if (unlikely(!kernel || !has_slot(kernel, index) || !real))
    return general(handle, index, size, value, real, __builtin_return_address(0));
  struct slot *slot = &slots_of(kernel)[index];
  uint64_t key = key_of(PEEK(subject->state), shape->function, PHASE_FLAT), kind = slot->kind;
  for (const struct clearance *each = PEEK(*chain_of(key, kind)); likely(each); each = PEEK(each->next)) {
    const struct flat *flat = (const struct flat *)(each + 1);
    if (unlikely(each->key != key || each->detail != kind)) continue;
    if (unlikely(!within(size, flat->size) || !within((uintptr_t)value, flat->value))) continue;
    uint64_t ref = REF_NO_OBJECT, bytes = size;
    if (flat->object_state) {
      const struct record *object = record_nearby(*(const loose64 *)value);
      if (unlikely(!object || PEEK(object->state) != flat->object_state)) continue;
      if (unlikely(!within(bytes = object->fields[0], flat->first_field))) continue;
      ref = PEEK(object->ref);
    }
    bytes &= flat->bytes_mask;
    int32_t status = ((set_argument *)real)(handle, index, size, value);
    if (unlikely(status))
      return flat_refused(handle, index, size, value, status, shape, real, __builtin_return_address(0));
    slot->ref = ref;
    slot->bytes = bytes;
    return 0;
  }
  return general(handle, index, size, value, real, __builtin_return_address(0));
}

#pragma GCC visibility pop
#endif
