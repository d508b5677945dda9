run: mkdir a b; echo 1 >a/out.txt; echo 2 >b/out.txt; sleep 100
timeout: 1s
collect: {files: [a/out.txt, b/out.txt]}
only: {profile: debug}
