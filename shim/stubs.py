"""Generates a forwarding stub for each entry point, and the description of them that the checker reads.

Every OpenCL parameter is an integer or a pointer, and so travels as one 64-bit word.
"""

import json
import re

from shim.headers import Function

ROUTES = 8
HANDLES = {
    "cl_platform_id": "platform",
    "cl_device_id": "device",
    "cl_context": "context",
    "cl_command_queue": "queue",
    "cl_mem": "memory",
    "cl_sampler": "sampler",
    "cl_program": "program",
    "cl_kernel": "kernel",
    "cl_event": "event",
    "cl_command_buffer_khr": "command buffer",
    "cl_semaphore_khr": "semaphore",
    "cl_accelerator_intel": "accelerator",
}
BY_SLOT, BY_KERNEL = -2, -3  # as in forward.h
REPLACED = ("options", "pfn_notify", "user_data")  # the driver may get another value than the program gave
PER_LOADER = re.compile(r"clGetPlatform|clGetDeviceIDs|clCreateContextFromType|clGetExtensionFunctionAddress")


def _subject(function: Function) -> int:
    """The handle whose state decides most about a call: its kernel, or else its first."""
    handles = [index for index, each in enumerate(function.parameters) if each.type in HANDLES]
    kernels = [index for index in handles if function.parameters[index].type == "cl_kernel"]
    return (kernels or handles or [-1])[0]


def _detail(function: Function) -> int:
    names = [each.name for each in function.parameters]
    if names[:2] == ["kernel", "arg_index"]:
        return BY_SLOT
    if "kernel" in names and "command_queue" in names and "param_name" not in names:
        return BY_KERNEL
    return names.index("param_name") if "param_name" in names else -1


def _invoke(function: Function) -> str:
    """Statements that call the driver and fill in the result and the status."""
    arguments = [f"call->r[{index}]" for index in range(len(function.parameters))]
    if _has_error_code(function):
        arguments[-1] = "(uintptr_t)&status"
    if _lists_handles(function):
        # The checker needs the count even if the program does not. With no list either, the call must still fail.
        count, handles = arguments[-1], arguments[-2]
        arguments[-1] = f"({count} || !{handles} ? {count} : (uintptr_t)&count)"
    words = ", ".join(["uint64_t"] * len(arguments)) or "void"
    result = "int32_t" if function.result == "cl_int" else "void" if function.result == "void" else "uint64_t"
    call = f"(({result} (*)({words}))call->real)({', '.join(arguments)})"
    if function.name == "clSetEventCallback":
        call = "callback_set(call)"
    if function.name.startswith("clGetExtensionFunctionAddress"):
        wrapped = f"(uintptr_t)route_wrap((const char *){arguments[-1]}, (void *){call})"
        return f"call->r[REG_RESULT] = {wrapped}; call->r[REG_STATUS] = 0;"
    if _lists_handles(function):
        return (
            f"uint32_t count = 0; call->r[REG_STATUS] = (uint32_t){call};"
            f" call->r[REG_RESULT] = call->r[REG_STATUS] || !{count} ? count : *(uint32_t *){count};"
        )
    if result == "int32_t":
        return f"call->r[REG_STATUS] = (uint32_t){call};"
    if result == "void":
        return f"{call}; call->r[REG_STATUS] = 0;"
    if _has_error_code(function):
        return f"int32_t status = 0; call->r[REG_RESULT] = {call}; call->r[REG_STATUS] = (uint32_t)status;"
    return f"call->r[REG_STATUS] = (call->r[REG_RESULT] = {call}) ? 0 : STATUS_NULL_RESULT;"


def _has_error_code(function: Function) -> bool:
    return bool(function.parameters) and function.parameters[-1].name == "errcode_ret"


def _lists_handles(function: Function) -> bool:
    types = [each.type for each in function.parameters]
    return types[-1:] == ["cl_uint *"] and types[-2] in [f"{each} *" for each in HANDLES]


def _declarations(function: Function) -> list[str]:
    return [f"{'void *' if ' *' in each.type else each.type} p{i}" for i, each in enumerate(function.parameters)]


def _mark(number: int, function: Function) -> str:
    """An expression that equals `call_in_progress` for a call that a wrapper library passes back to the shim."""
    count = len(function.parameters) - (_has_error_code(function) or _lists_handles(function))
    kept = [index for index, each in enumerate(function.parameters[:count][:5]) if each.name not in REPLACED]
    own = " + ".join([str(number + 1), *(f"(WORD(p{index}) << {index + 10})" for index in kept)])
    is_query = int(function.name.endswith("Info"))
    return f"unlikely(call_in_progress) && route_is_passed_back(caller, {is_query}) ? call_in_progress : {own}"


def _general_path(number: int, function: Function) -> str:
    """NAME_through, which takes the real function and the caller after the entry point's own parameters."""
    name, count, result = function.name, len(function.parameters), function.result
    listed = count - 2 if _lists_handles(function) else -1
    shape = f"{number}, {_subject(function)}, {_detail(function)}, {listed}, {name}_invoke"
    declared = ", ".join([*_declarations(function), "void *real", "void *caller"])
    copies = " ".join(f"call.r[{index}] = WORD(p{index});" for index in range(count))
    error_code = f"if (p{count - 1}) *(cl_int *)p{count - 1} = call.r[REG_STATUS];" * _has_error_code(function)
    ending = f"return ({result})call.r[{'REG_STATUS' if result == 'cl_int' else 'REG_RESULT'}];" * (result != "void")
    return f"""
static inline void {name}_invoke(struct call *call) {{ {_invoke(function)} }}
static const struct shape {name}_shape = {{{shape}}};
__attribute__((noinline)) static {result} {name}_through({declared}) {{
  struct call call;
  call.real = likely(real) ? real : route_next({number}, caller, {int(not PER_LOADER.match(name))});
  call.caller = caller;
  {copies}
  if (likely(call.real)) forward(&call, &{name}_shape, {_mark(number, function)});
  else call.r[REG_RESULT] = 0, call.r[REG_STATUS] = (uint32_t)CL_INVALID_OPERATION;
  {error_code}
  {ending}
}}
"""


def _entrances(number: int, function: Function) -> str:
    """The exported symbol, and a twin for each real function that a program may look up."""
    name, result = function.name, function.result
    declared = ", ".join(_declarations(function)) or "void"
    passed = "".join(f"p{index}, " for index in range(len(function.parameters)))

    def body(real: str) -> str:
        if name == "clSetKernelArg":
            return f"return set_flat(WORD(p0), p1, p2, p3, PEEK({real}), &{name}_shape, (void *){name}_through);"
        return f"{'return ' * (result != 'void')}{name}_through({passed}PEEK({real}), CALLER);"

    lines = [
        f'EXPORT {result} {name}_exported({declared}) __asm__("{name}");',
        f"{result} {name}_exported({declared}) {{ {body(f'next_functions[{number}]')} }}",
    ]
    for route in range(ROUTES):
        lines.append(f"static {result} {name}_{route}({declared}) {{ {body(f'routed_functions[{number}][{route}]')} }}")
    return "\n".join(lines)


def generate_stubs(functions: list[Function]) -> str:
    entries = ",\n".join(
        f'  {{"{each.name}", {each.name}_exported, {{{", ".join(f"{each.name}_{i}" for i in range(ROUTES))}}}}}'
        for each in functions
    )
    return f"""#include "flat.h"
#include "opencl.h"
#include "routes.h"
#define CALLER __builtin_return_address(0)
#define WORD(value) (sizeof(value) == 4 ? (uint32_t)(uintptr_t)(value) : (uint64_t)(value))
_Static_assert(ROUTES == {ROUTES} && {len(functions)} << PHASE_BITS < 1 << KEY_STATE_SHIFT, "the tables fit");
_Static_assert({max(len(each.parameters) for each in functions)} <= MAX_PARAMETERS, "the parameters fit");
void *next_functions[{len(functions)}], *query_functions[{len(functions)}], *routed_functions[{len(functions)}][ROUTES];
{"".join(_general_path(*each) + _entrances(*each) for each in enumerate(functions))}
const struct entry_point entries[] = {{
{entries}
}};
const unsigned entry_count = {len(functions)};
"""


def describe(functions: list[Function], constants: dict[str, int]) -> str:
    """The JSON that clcheck.model.opencl reads."""
    table = [[*each, _subject(each), _lists_handles(each)] for each in functions]
    return json.dumps({"functions": table, "constants": constants, "handles": HANDLES}, separators=(",", ":"))
