# $Outdated is the version of the Python that is to be replaced, if any. Another run may have replaced it since.
function create_environment([string]$Environment, [string]$Outdated, [string]$Run) {
    Enter-Work (Get-Prefix $Environment)
    $replaces = (Get-VirtualPython $Environment) -or ($Outdated -and (Get-Entries "$Environment\conda-meta" "python-$Outdated-*.json"))
    Start-Building $Environment $replaces $Run
    # With these in place, whatever an interruption leaves is an environment that an install completes.
    New-Folder "$Environment\conda-meta"
    [IO.File]::AppendAllText("$Environment\conda-meta\history", '')
}
