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
DETAILS = ("kernel_name", "param_name", "arg_index")
PER_LOADER = re.compile(r"clGetPlatform|clGetDeviceIDs|clCreateContextFromType|clGetExtensionFunctionAddress")


def _subject(function: Function) -> int:
    """The handle whose state decides most about a call: its kernel, or else its first."""
    handles = [index for index, each in enumerate(function.parameters) if each.type in HANDLES]
    kernels = [index for index in handles if function.parameters[index].type == "cl_kernel"]
    return (kernels or handles or [-1])[0]


def _detail(function: Function) -> int:
    names = [each.name for each in function.parameters]
    return next((names.index(name) for name in DETAILS if name in names), -1)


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


def _stub(number: int, function: Function) -> str:
    name, count = function.name, len(function.parameters)
    own = [f"{each.type if ' *' not in each.type else 'void *'} p{i}" for i, each in enumerate(function.parameters)]
    declared = ", ".join(own) or "void"
    passed = "".join(f"p{index}, " for index in range(count))
    result = function.result
    returns = "" if result == "void" else "return "
    detail = _detail(function)
    is_name = detail >= 0 and function.parameters[detail].type == "char *"
    copies = " ".join(f"call.r[{index}] = WORD(p{index});" for index in range(count))
    marked = [index for index in range(count) if function.parameters[index].name != "errcode_ret"]
    mark = "".join(f" + (WORD(p{index}) << {index + 10})" for index in marked[:5])
    ending = f"if (p{count - 1}) *(cl_int *)p{count - 1} = call.r[REG_STATUS];\n  " if _has_error_code(function) else ""
    if returns:
        ending += f"return ({result})call.r[{'REG_STATUS' if result == 'cl_int' else 'REG_RESULT'}];"
    routed = "\n".join(
        f"static {result} {name}_{route}({declared}) "
        f"{{ {returns}{name}_through({passed}PEEK(routed_functions[{number}][{route}]), CALLER); }}"
        for route in range(ROUTES)
    )
    return f"""
static inline void {name}_invoke(struct call *call) {{ {_invoke(function)} }}
static const struct shape {name}_shape = {{{number}, {_subject(function)}, {detail}, {int(is_name)}, {name}_invoke}};
__attribute__((noinline)) static {result} {name}_through({"".join(f"{each}, " for each in own)}void *real, void *caller) {{
  struct call call;
  call.real = likely(real) ? real : route_next({number}, caller, {int(not PER_LOADER.match(name))});
  call.caller = caller;
  {copies}
  if (likely(call.real)) forward(&call, &{name}_shape, {number + 1}{mark});
  else call.r[REG_RESULT] = 0, call.r[REG_STATUS] = (uint32_t)CL_INVALID_OPERATION;
  {ending}
}}
EXPORT {result} {name}_exported({declared}) __asm__("{name}");
{result} {name}_exported({declared}) {{ {returns}{name}_through({passed}PEEK(next_functions[{number}]), CALLER); }}
{routed}"""


def generate_stubs(functions: list[Function]) -> str:
    entries = ",\n".join(
        f'  {{"{each.name}", {each.name}_exported, {{{", ".join(f"{each.name}_{i}" for i in range(ROUTES))}}}}}'
        for each in functions
    )
    return f"""#include "forward.h"
#include "opencl.h"
#define CALLER __builtin_return_address(0)
#define WORD(value) (sizeof(value) == 4 ? (uint32_t)(uintptr_t)(value) : (uint64_t)(value))
_Static_assert(ROUTES == {ROUTES} && {len(functions)} << 2 < 1 << KEY_STATE_SHIFT, "the tables fit");
_Static_assert({max(len(each.parameters) for each in functions)} <= MAX_PARAMETERS, "the parameters fit");
void *next_functions[{len(functions)}], *query_functions[{len(functions)}], *routed_functions[{len(functions)}][ROUTES];
{"".join(_stub(number, function) for number, function in enumerate(functions))}
const struct entry_point entries[] = {{
{entries}
}};
const unsigned entry_count = {len(functions)};
"""


def describe(functions: list[Function], constants: dict[str, int]) -> str:
    """The JSON that clcheck.model.opencl reads."""
    table = [[*each, _subject(each), _detail(each), _lists_handles(each)] for each in functions]
    return json.dumps({"functions": table, "constants": constants, "handles": HANDLES}, separators=(",", ":"))
