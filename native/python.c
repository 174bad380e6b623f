/* Walks the Python frames of a host that is a CPython of any version, through its stable C API. */
#include "shim.h"

#include <dlfcn.h>

enum { DEEPEST = 128 };

typedef struct object object;

#define PYTHON_API(F)                                       \
  F(int, Py_IsInitialized, (void))                          \
  F(void *, PyGILState_GetThisThreadState, (void))          \
  F(int, PyGILState_Ensure, (void))                         \
  F(void, PyGILState_Release, (int))                        \
  F(void, PyErr_Fetch, (object **, object **, object **))   \
  F(void, PyErr_Restore, (object *, object *, object *))    \
  F(void, PyErr_Clear, (void))                              \
  F(object *, PyEval_GetFrame, (void))                      \
  F(int, PyFrame_GetLineNumber, (object *))                 \
  F(object *, PyObject_GetAttr, (object *, object *))       \
  F(object *, PyUnicode_InternFromString, (const char *))   \
  F(object *, PyUnicode_EncodeFSDefault, (object *))        \
  F(char *, PyBytes_AsString, (object *))                   \
  F(void, Py_IncRef, (object *))                            \
  F(void, Py_DecRef, (object *))

#define DECLARE(result, name, parameters) result(*name) parameters;
static struct {
  PYTHON_API(DECLARE)
} api;
static object *none; /* set last, once the whole API has been found */

void python_look_for_interpreter(void) {
  static bool looking;
  if (PEEK(none) || __atomic_exchange_n(&looking, true, __ATOMIC_ACQUIRE)) return;
  bool whole = true;
#define FIND(result, name, parameters) whole = whole && (api.name = dlsym(RTLD_DEFAULT, #name));
  if (!PEEK(none)) {
    PYTHON_API(FIND)
    if (whole) POKE(none, dlsym(RTLD_DEFAULT, "_Py_NoneStruct"));
    else dlerror();
  }
  POKE(looking, false);
}

bool python_is_host(void) { return PEEK(none); }

enum { F_CODE, F_BACK, CO_FILENAME, CO_NAME, NAMES };

static object *attribute(object *owner, object *name) {
  object *value = owner && name ? api.PyObject_GetAttr(owner, name) : NULL;
  if (!value) api.PyErr_Clear();
  return value;
}

static object *encoded_attribute(object *owner, object *name) {
  object *text = attribute(owner, name), *bytes = text ? api.PyUnicode_EncodeFSDefault(text) : NULL;
  if (!bytes) api.PyErr_Clear();
  api.Py_DecRef(text);
  return bytes;
}

static void visit_frame(object *frame, object **names, frame_visitor *visit, void *context) {
  object *code = attribute(frame, names[F_CODE]);
  object *file = encoded_attribute(code, names[CO_FILENAME]), *function = encoded_attribute(code, names[CO_NAME]);
  visit(context, file ? api.PyBytes_AsString(file) : "", function ? api.PyBytes_AsString(function) : "",
        api.PyFrame_GetLineNumber(frame));
  api.Py_DecRef(function);
  api.Py_DecRef(file);
  api.Py_DecRef(code);
}

void python_visit_frames(frame_visitor *visit, void *context) {
  if (!PEEK(none) || !api.Py_IsInitialized() || !api.PyGILState_GetThisThreadState()) return;
  int lock = api.PyGILState_Ensure();
  object *type, *value, *traceback; /* objects are released while exceptions are on their way up */
  api.PyErr_Fetch(&type, &value, &traceback);
  static const char *const spellings[NAMES] = {"f_code", "f_back", "co_filename", "co_name"};
  object *names[NAMES];
  for (int i = 0; i < NAMES; i++) names[i] = api.PyUnicode_InternFromString(spellings[i]);
  object *frame = api.PyEval_GetFrame();
  api.Py_IncRef(frame);
  for (int depth = 0; frame && frame != none && depth < DEEPEST; depth++) {
    visit_frame(frame, names, visit, context);
    object *outer = attribute(frame, names[F_BACK]);
    api.Py_DecRef(frame);
    frame = outer;
  }
  api.Py_DecRef(frame);
  for (int i = 0; i < NAMES; i++) api.Py_DecRef(names[i]);
  api.PyErr_Restore(type, value, traceback);
  api.PyGILState_Release(lock);
}
