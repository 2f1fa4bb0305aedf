"""Making two users one."""
