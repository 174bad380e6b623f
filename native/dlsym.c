/* The dlsym hook. The real dlsym finds its caller from the return address, so the hook has to jump to it, which
 * only assembly guarantees at every optimisation level. */
#if defined(__x86_64__)
#define HOOK                            \
  "  endbr64\n"                         \
  "  mov (%rsp), %rdx\n"                \
  "  push %rdi\n"                       \
  "  push %rsi\n"                       \
  "  push %rdx\n"                       \
  "  .cfi_adjust_cfa_offset 24\n"       \
  "  call intercept_dlsym\n"            \
  "  pop %rsi\n"                        \
  "  pop %rsi\n"                        \
  "  pop %rdi\n"                        \
  "  .cfi_adjust_cfa_offset -24\n"      \
  "  test %rdx, %rdx\n"                 \
  "  jz 1f\n"                           \
  "  ret\n"                             \
  "1: jmp *real_dlsym(%rip)\n"
#elif defined(__aarch64__)
#define HOOK                            \
  "  hint 34\n"                         \
  "  stp x29, x30, [sp, -32]!\n"        \
  "  stp x0, x1, [sp, 16]\n"            \
  "  mov x2, x30\n"                     \
  "  bl intercept_dlsym\n"              \
  "  mov x2, x1\n"                      \
  "  ldp x3, x1, [sp, 16]\n"            \
  "  ldp x29, x30, [sp], 32\n"          \
  "  cbz x2, 1f\n"                      \
  "  ret\n"                             \
  "1: mov x0, x3\n"                     \
  "  adrp x16, real_dlsym\n"            \
  "  ldr x16, [x16, :lo12:real_dlsym]\n" \
  "  br x16\n"
#else
#error "clcheck runs on x86-64 and AArch64"
#endif

__asm__(".text\n.globl dlsym\n.type dlsym, %function\ndlsym:\n.cfi_startproc\n" HOOK ".cfi_endproc\n.size dlsym, .-dlsym\n");
