test_guests::misbehave!(
    "spins",
    loop {
        std::hint::black_box(());
    }
);
