test_guests::misbehave!(
    "eats",
    loop {
        std::mem::forget(std::hint::black_box(Vec::<u8>::with_capacity(16 << 20)));
    }
);
