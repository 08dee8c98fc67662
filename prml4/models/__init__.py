"""The estimators: each validates, calls `prml4.core` and stores the result."""
