/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stack and frame pointers that the current function's caller will get back.
 * Asking for the frame address makes the compiler keep a frame record, which has
 * both. Not for variadic functions, which push arguments above that record.
 */
#ifndef __ASM_ARM_CALLER_FRAME_H
#define __ASM_ARM_CALLER_FRAME_H

#define __frame_record()	((unsigned long *)__builtin_frame_address(0))

#if defined(CONFIG_THUMB2_KERNEL) && __has_builtin(__builtin_sponentry)
/* In Thumb code Clang may push r8 to r11 between the two words of the record. */
#define caller_stack_pointer()	((unsigned long)__builtin_sponentry())
#define caller_frame_pointer()	(__frame_record()[0])
#elif defined(CONFIG_CC_IS_CLANG)
#define caller_stack_pointer()	((unsigned long)(__frame_record() + 2))
#define caller_frame_pointer()	(__frame_record()[0])
#elif defined(CONFIG_FRAME_POINTER)
#define caller_stack_pointer()	(__frame_record()[-2])
#define caller_frame_pointer()	(__frame_record()[-3])
#elif defined(CONFIG_THUMB2_KERNEL)
/* GCC keeps no record in Thumb code. Have it push all of r7 to r11 and lr, to place r7. */
#define caller_stack_pointer()	((unsigned long)__builtin_dwarf_cfa())
#define caller_frame_pointer() ({							\
	asm volatile("" : : "r" (__frame_record()) : "r8", "r9", "r10", "r11", "lr");	\
	((unsigned long *)__builtin_dwarf_cfa())[-6];					\
})
#else
#define caller_stack_pointer()	((unsigned long)(__frame_record() + 1))
#define caller_frame_pointer()	(__frame_record()[-1])
#endif

#endif /* __ASM_ARM_CALLER_FRAME_H */
