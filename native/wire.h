/* Everything that the shim and the checker must agree on. cffi reads this file too, so it has no directives. */

/* A call's numbers live in registers: its parameters first, then these, then a clearance's own. */
enum {
  MAX_PARAMETERS = 14,
  REG_RESULT = 14,
  REG_STATUS,
  REG_SUBJECT,  /* the record of the call's main handle */
  REG_REPLACED, /* what the program passed for a parameter that the checker replaced */
  REG_SLOT,     /* of the kernel's argument that is being set */
  REG_PHASE,    /* these two pick the next clearance after DO_GO_ON */
  REG_DETAIL,
  REG_CARRIED,  /* four that one clearance of a call leaves for the next */
  REG_ZERO = 25,
  REG_DISCARD,
  REG_FIRST_FREE,
  REGISTERS = 256
};

enum { STATUS_NULL_RESULT = 1 }; /* for calls that have no error code and returned NULL */

/* One argument of a kernel: the object and the bytes that it was last given, and the checker's number for its kind. */
struct slot {
  uint64_t ref, bytes, kind;
};

/* A block is memory that starts with its own size. This one describes a kernel, and its slots follow it.
 * The first filing word is the detail of a launch's clearances, and a slot's kind that of setting its argument. */
enum { FILING_WORDS = 3 };
struct kernel {
  uint64_t size;
  uint64_t filing[3]; /* a clearance that holds for one value of such a word is filed under it */
  uint64_t fields[8];
};

/* One object of the program. The checker gives `state` and `fields` their meaning. */
enum { HISTORY = 4096 };
struct record {
  uint64_t handle;
  uint64_t state; /* the checker's tag times two, plus one while the program holds a reference */
  uint64_t ref;   /* names this object and no later one: generation << 32 | index */
  struct kernel *kernel; /* stays when the record passes to an object of another kind */
  uint32_t references; /* the program's own */
  uint32_t holds;      /* living children, plus one while there are references */
  uint64_t fields[6];  /* the first three end the cache line that serves a launch */
  uint64_t *extra;
  uint32_t tally;      /* the counter that includes this object while it has references */
  uint16_t fork_depth;
  uint8_t aged;
  uint32_t next;
  uint32_t parent;
  uint64_t created_at;
  uint64_t released_at;
};

/* What is left of an object whose record now serves another. */
struct obituary {
  uint64_t ref, created_at, released_at;
};

/* Index 0 stands for every unknown object. Index 1 lives for ever, and stands for "no object needed". */
enum { REF_UNKNOWN = 0, REF_NO_OBJECT = 1 };

/* With x = r[a] and y = r[b] + constant, a step puts its value in r[to].
 * It fails unless low <= value <= low + span. */
enum {
  OP_END,
  OP_VALUE,  /* y */
  OP_EITHER, /* the bits that are set in y, or in any of the four registers that the bytes of offset name */
  OP_LOAD,   /* the 64 bits at x + offset */
  OP_LOAD32,
  OP_ADD,    /* these three fail on overflow */
  OP_SUBTRACT,
  OP_MULTIPLY,
  OP_DIVIDE,
  OP_MODULO,
  OP_AND,
  OP_MIX,    /* a hash of x and y */
  OP_AT_MOST,
  OP_EQUAL,
  OP_FIND,   /* the record of handle x */
  OP_FIND_RANGE, /* the record of the range that holds address x */
  OP_FOLLOW, /* the record that ref x names */
  OP_HELD,   /* the record that the ref at x + y names, if it has holds, or else 0 */
  OP_COMMON_STATE, /* the state that all y handles at x share, or 0 */
  OP_GATHER, /* for the slots of kernel x whose kind has a bit of y: the bits set in word `offset` of their objects.
              * All bits, if the object of any slot has no holds */
  OP_TOTAL,  /* likewise, the sum of the bytes of those that have a ref; all bits on overflow */
  OP_COUNTED, /* the value of counter y */
  OP_SITE,   /* a hash of the calling frames */
  OP_LENGTH, /* of the string at x */
  OP_TEXT,   /* the digest of the string at y, as of an answer that gives it */
  OP_QUERY,  /* the digest of an answer: to function offset >> 16, for x, y and, unless it is 0, the rest of offset */
  OP_ANSWER, /* likewise, the answer's first word */
  OP_NAME,   /* likewise, the first counter of the name that it gives, or 0 if there are too many */
  OP_NOTE,   /* the block that is kept under owner x and key y, or 0 */
  /* Effects, which come after every step that can fail. */
  OP_STORE,  /* y at x + offset */
  OP_STORE32,
  OP_INCREASE, /* the 64 bits at x + offset, by y */
  OP_COUNT,  /* add one to counter y + offset */
  OP_PEAK,   /* raise counter y + offset to x */
  OP_MARK,   /* set the bits of y in counter x + offset */
  OP_CREATE, /* the record of new handle x, with state y */
  OP_ADOPT,  /* record x keeps record y alive */
  OP_RESERVE, /* y zeroed words of `extra` for record x */
  OP_BLOCK,  /* a zeroed block of y bytes, which lasts until the call returns */
  OP_KEEP,   /* keep a copy of the block in register `offset` under owner x and key y, unless there is one */
  OP_DESCRIBE, /* record x gets a copy of block y as its `kernel` */
  OP_SPAN,   /* record x stands for y bytes from its handle */
  OP_TALLY,  /* record x counts in counter y while it has references */
  OP_RETAIN,
  OP_RELEASE
};

struct step {
  uint8_t op, to, a, b;
  uint32_t offset;
  uint64_t constant, low, span;
};

enum {
  DO_SKIP = 1,      /* return `status` without calling the driver */
  DO_ABORT = 2,
  DO_TRAP = 4,
  DO_FOLLOW_UP = 8, /* look for a clearance of the outcome even after success */
  DO_REPEAT = 16,   /* call the driver again */
  DO_EXPLAINED = 32, /* no refusal needs a follow-up */
  DO_SITE_BOUND = 64, /* it holds for one call site */
  DO_START_OVER = 128, /* the records have changed; look for a clearance again */
  DO_EACH = 256, /* each handle that the call has listed is the result of an outcome of its own */
  DO_GO_ON = 512 /* the outcome takes another clearance */
};

/* Steps follow: those before the call up to an OP_END, then from `after` those for a call that succeeded. */
struct clearance {
  struct clearance *next;
  uint64_t key, detail;
  uint16_t actions;
  uint16_t after;
  int32_t status; /* to return when skipping; otherwise a refusal that needs no follow-up */
};

struct bounds {
  uint64_t low, span;
};

/* In place of steps, for a call with a size and a value that may point to a handle. After success, the object's ref
 * and its first field, or else REF_NO_OBJECT and the size, go to the slot. */
struct flat {
  struct bounds size, value, first_field;
  uint64_t object_state; /* 0 if the value is not to be read */
  uint64_t bytes_mask;
};

/* Shared by every process of a run. A thread uses one stripe, so that threads seldom share a cache line. */
enum { STRIPES = 8, COUNTERS = 851968, COUNTER_THREADS = 0, COUNTER_LOST = 1, COUNTER_FIRST_FREE = 8 };

/* These follow the stripes, and end within 64 MiB. The names take their counters from the last one down. */
enum { MOST_NAMES = 80000, NAME_CHAINS = 16384, COUNTERS_OF_NAME = 8 };
struct name {
  uint64_t digest;
  uint32_t start, size, next;
};
struct names {
  uint64_t count, text_used;
  uint32_t chains[16384];
  struct name all[80000];
  char text[10485760];
};

/* A clearance's key is the subject's state, then the function, then the phase. */
enum { KEY_STATE_SHIFT = 13, PHASE_BITS = 3, FILING_SHIFT = 32 };
enum { PHASE_BEFORE, PHASE_OUTCOME, PHASE_EXPLAINED, PHASE_FLAT, PHASE_FIRST_FREE };
enum { MESSAGE_SIZE = 102400, SCOPE_SIZE = 1024, INLINE_ANSWER = 96 };

/* The subject's record follows it. */
struct question {
  uint64_t process; /* changes with fork and exec */
  uint64_t call;    /* tells the calls in progress apart */
  uint64_t key, detail;
  uint64_t subject_state;
  uint64_t history; /* the address of the obituaries */
  uint32_t function;
  uint8_t phase, needs_counters;
  uint64_t registers[25];
  char scope[1024];
};

/* While a question is open, the checker has the asking thread do things. A reply is one word, then its data. */
enum {
  VERB_COUNTERS, /* map the descriptor that comes with this; no reply */
  VERB_READ,     /* b bytes at a; the word is 0 if they cannot be read */
  VERB_WRITE,    /* the data to a */
  VERB_KEEP,     /* the address of a bytes that start with the data, and last until the call returns */
  VERB_EVALUATE, /* run the steps in the data; what they leave in REG_DISCARD, then any a bytes that it points to */
  VERB_QUERY,    /* an answer for each query in the data */
  VERB_STACK,    /* the frames of this thread, or the one at address a */
  VERB_VERDICT   /* a bytes of clearance for this call, then any for the calls to come; no reply */
};

struct request {
  uint64_t verb, a, b;
};

struct query {
  uint32_t function, count;
  uint64_t arguments[3];
};

struct answer {
  int64_t status;
  uint64_t size, digest, address;
  char start[96];
};
