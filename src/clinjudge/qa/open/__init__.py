"""`clinjudge qa open` scores answers by physicians' rules."""
