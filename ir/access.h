/* What is known about one memory access, fence or barrier. The record passes unchanged from the
 * reader to the machine instruction, where it is the memory operand. */
#ifndef IR_ACCESS_H
#define IR_ACCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "ir/image.h"
#include "support/text.h"

/* An address is the sum of the base, the offset and the access's `offset_bytes`. */
enum ir_space {
    IR_SPACE_NONE,      /* fences, barriers and calls */
    IR_SPACE_ARGUMENT,  /* the launch arguments, see ir_interface; no base */
    IR_SPACE_CONSTANT,  /* descriptor sets, or the table `object`; the base is a b64 address */
    IR_SPACE_BUFFER,    /* the base is a descriptor: a load of four components */
    IR_SPACE_GLOBAL,    /* the base is a b64 address; no offset, and offset_bytes is signed */
    IR_SPACE_WORKGROUP, /* within `object`; no base. The sum wraps at 32 bits; elsewhere it */
    IR_SPACE_PRIVATE,   /* must not, since hardware checks its parts. Within `object`; no base */
    IR_SPACE_IMAGE,     /* texels; `image` says what is done, and there is no offset_bytes */
    IR_SPACE_COUNT
};

enum ir_scope { IR_SCOPE_INVOCATION, IR_SCOPE_SUBGROUP, IR_SCOPE_WORKGROUP, IR_SCOPE_DEVICE };

/* Whether an access takes part in ordering between invocations. Only private ones may stay in a
 * cache that is not coherent across the device. Without the Vulkan memory model, all accesses are
 * private but those that are Coherent or Volatile. */
enum ir_privacy { IR_PRIVATE, IR_NON_PRIVATE, IR_UNTAGGED };

enum ir_ordering { IR_ACQUIRE = 1 << 0, IR_RELEASE = 1 << 1 };

/* The storage classes that an ordering covers. */
enum ir_storage {
    IR_STORAGE_BUFFER = 1 << 0,
    IR_STORAGE_WORKGROUP = 1 << 1,
    IR_STORAGE_IMAGE = 1 << 2,
};

enum ir_access_flag {
    IR_INVARIANT = 1 << 0, /* nothing writes these bytes during the dispatch */
    IR_VOLATILE = 1 << 1,
    IR_NONTEMPORAL = 1 << 2,
    IR_ATOMIC = 1 << 3,          /* also set on atomic loads and stores, which are never split */
    IR_DEREFERENCEABLE = 1 << 4, /* cannot fault, so it may be run speculatively */
    /* Of an image or robust buffer access: its descriptor or sampler may differ between lanes. None
       is left after ir_uniform_descriptors(); without it, both are the same in all active lanes. */
    IR_NON_UNIFORM = 1 << 5,
    /* The program is undefined unless this lies within its buffer or variable. Whatever runs the
       access speculatively before ir_fold_address() has read this must clear it. */
    IR_IN_BOUNDS = 1 << 6,
};

enum ir_atomic_op {
    IR_ATOMIC_NONE,
    IR_ATOMIC_EXCHANGE,
    IR_ATOMIC_COMPARE_EXCHANGE,
    IR_ATOMIC_ADD,
    IR_ATOMIC_SUB,
    IR_ATOMIC_SMIN,
    IR_ATOMIC_UMIN,
    IR_ATOMIC_SMAX,
    IR_ATOMIC_UMAX,
    IR_ATOMIC_AND,
    IR_ATOMIC_OR,
    IR_ATOMIC_XOR,
    IR_ATOMIC_FADD, /* these three: b32, where ir_module.float_atomics allows */
    IR_ATOMIC_FMIN,
    IR_ATOMIC_FMAX,
    IR_ATOMIC_OP_COUNT
};

struct ir_access {
    uint8_t space;
    uint8_t flags;
    uint8_t privacy;
    uint8_t
        scope; /* of an atomic or fence; of a plain access, where it is made available or visible */
    uint8_t ordering, storage;
    uint8_t atomic_op;
    uint8_t align_bytes; /* the whole address is a multiple of this */
    uint32_t object;     /* the variable or binding; 0 if not known */
    int32_t offset_bytes;
    struct ir_image image; /* in IR_SPACE_IMAGE */
    uint32_t callee;       /* of a call */
};

_Static_assert(sizeof(struct ir_access) == 28, "without padding, accesses compare as bytes");

/* Whether an access may be merged or split. */
static inline bool ir_is_plain(const struct ir_access *access)
{
    return !(access->flags & (IR_VOLATILE | IR_ATOMIC)) && !access->ordering;
}

static inline bool ir_is_table(const struct ir_access *access)
{
    return access->space == IR_SPACE_CONSTANT && access->object;
}

/* A load that is made visible across invocations asks for a fresh look at memory. Workgroup memory
 * has no cache to refresh, and barriers order it. */
static inline bool ir_wants_fresh_look(const struct ir_access *access)
{
    return access->scope != IR_SCOPE_INVOCATION && access->space != IR_SPACE_WORKGROUP;
}

/* A variable or binding that accesses name. */
struct ir_object {
    uint8_t space;
    bool may_alias; /* with other objects that may too; the back end overlays workgroup ones */
    uint32_t size_bytes, align_bytes; /* of tables, and of workgroup and private variables */
    /* Of a Function variable in a callee, that callee's `frame`: it is dead between calls. */
    uint32_t frame;
    const uint32_t *contents; /* of a table: an object in IR_SPACE_CONSTANT */
};

/* Appends the facts, as the IR's text form has them. */
void ir_print_access(struct text *out, const struct ir_access *access);

#endif
