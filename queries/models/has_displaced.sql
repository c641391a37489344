select exists (from displaced) as has_displaced;
