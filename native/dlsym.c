/* The dlsym and dlvsym hooks. The real ones find their caller from the return address, so a hook has to jump to them,
 * which only assembly guarantees at every optimisation level. lookups.c has the functions that they call. */
#if defined(__x86_64__)
#define BODY(intercept)            \
  "  endbr64\n"                    \
  "  mov (%rsp), %rcx\n"           \
  "  sub $24, %rsp\n"              \
  "  .cfi_adjust_cfa_offset 24\n"  \
  "  mov %rdi, (%rsp)\n"           \
  "  mov %rsi, 8(%rsp)\n"          \
  "  mov %rdx, 16(%rsp)\n"         \
  "  call " intercept "\n"         \
  "  mov %rdx, %rcx\n"             \
  "  mov (%rsp), %rdi\n"           \
  "  mov 8(%rsp), %rsi\n"          \
  "  mov 16(%rsp), %rdx\n"         \
  "  add $24, %rsp\n"              \
  "  .cfi_adjust_cfa_offset -24\n" \
  "  test %rcx, %rcx\n"            \
  "  jz 1f\n"                      \
  "  ret\n"                        \
  "1: jmp *%rax\n"
#elif defined(__aarch64__)
#define BODY(intercept)          \
  "  hint 34\n"                  \
  "  stp x29, x30, [sp, -48]!\n" \
  "  stp x0, x1, [sp, 16]\n"     \
  "  str x2, [sp, 32]\n"         \
  "  mov x3, x30\n"              \
  "  bl " intercept "\n"         \
  "  mov x16, x0\n"              \
  "  mov x4, x1\n"               \
  "  ldp x3, x1, [sp, 16]\n"     \
  "  ldr x2, [sp, 32]\n"         \
  "  ldp x29, x30, [sp], 48\n"   \
  "  cbz x4, 1f\n"               \
  "  ret\n"                      \
  "1: mov x0, x3\n"              \
  "  br x16\n"
#else
#error "clcheck runs on x86-64 and AArch64"
#endif

#define HOOK(name)                                                                              \
  __asm__(".pushsection .text\n.balign 16\n.globl " name "\n.type " name ", %function\n" name ":\n" \
          ".cfi_startproc\n" BODY("intercept_" name) ".cfi_endproc\n.size " name ", .-" name "\n.popsection\n")

HOOK("dlsym");
HOOK("dlvsym");
