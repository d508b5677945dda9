fn main() {
    let mut buffer = ryu::Buffer::new();
    for price in [1.234f64, 19.99, 0.5] {
        let text = buffer.format(price);
        println!("{text}");
        assert_eq!(text.parse::<f64>().unwrap(), price);
    }
}
