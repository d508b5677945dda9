use glam::DVec3;

fn main() {
    assert_eq!(DVec3::new(2.0, 3.0, 6.0).length(), 7.0);
}
