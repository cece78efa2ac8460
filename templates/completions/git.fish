# After `git discuss`, offer what `git-discuss` would.
function __fish_git_discuss_forward
    set -l words (commandline -opc)
    set -l start (contains -i -- discuss $words; or echo 2)
    set -e words[1..$start]
    complete -C (string join -- ' ' git-discuss (string escape -- $words) (commandline -ct))
end
complete -c git -f -n '__fish_git_using_command discuss' -a '(__fish_git_discuss_forward)'
complete -c git -f -n __fish_git_needs_command -a discuss -d 'Design reviews by people and models'

# Clap's script leaves out the words of positional arguments.
complete -c git-discuss -n '__fish_seen_subcommand_from vote' -a 'ready changes reject'
