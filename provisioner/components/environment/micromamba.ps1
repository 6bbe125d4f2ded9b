# micromamba nests its cache by each package's address, and an account without rights cannot allow long paths. So the
# cache is outside the prefix, with a short name. That is the same each time, so that what a killed run left is removed.
function New-MicromambaCache([string]$Prefix) {
    $owner = [Text.Encoding]::UTF8.GetBytes("$([Security.Principal.WindowsIdentity]::GetCurrent().User.Value) $Prefix")
    $name = [BitConverter]::ToString([Security.Cryptography.SHA256]::Create().ComputeHash($owner), 0, 3).Replace('-', '')
    $folder = if (Test-Administrator) { "$(Get-StateFolder)\$name" } else { "$env:ProgramData\provision-$name" }
    Remove-Leftover $folder
    New-PrivateFolder $folder
    Assert-OurOwn $folder
    $folder
}

# The address of a file on the host is its path, so locked packages are copied to a short one. Returns their new list.
function Copy-ListedPackages([string]$List, [string]$Folder) {
    New-Folder $Folder
    $addresses = foreach ($line in [IO.File]::ReadAllLines($List) -like 'file:*') {
        $name = $line.Split('/')[-1]
        [IO.File]::Copy("$(Get-Parent $List)\$name", "$Folder\$name")
        "$([uri]::new($Folder).AbsoluteUri)/$name"
    }
    [IO.File]::WriteAllLines("$Folder\explicit.txt", [string[]](@('@EXPLICIT') + $addresses))
    "$Folder\explicit.txt"
}

# It installs from the list of locked packages if there is one, and otherwise what $Wanted names.
function Invoke-Micromamba([string]$Prefix, [string]$Target, [string]$Micromamba, [string]$List, [string[]]$Wanted) {
    Use-Conda $Prefix
    # micromamba asks Windows itself whom to trust.
    if (-not $certificates) { Remove-Item env:REQUESTS_CA_BUNDLE, env:SSL_CERT_FILE, env:CONDA_SSL_VERIFY -ErrorAction SilentlyContinue }
    $before = @(Get-Manifests $Target)
    # Its cache is of no use to conda. It is not run with --quiet, under which it fails without a word.
    $cache = $env:CONDA_PKGS_DIRS = New-MicromambaCache $Prefix
    # A hard link would keep the cache's permissions, and other accounts could not read it.
    $arguments = @('install', '--always-copy', '--root-prefix', $Prefix, '--prefix', $Target) + (Get-ChannelArguments)
    try {
        $arguments += if ($List) { '--offline', '--file', (Copy-ListedPackages $List "$cache\in") } else { $Wanted }
        Invoke-Program $Micromamba $arguments
    } finally { Remove-Leftover $cache }
    if ($List) { Set-Channels $Prefix $Target $List }
    Save-Notes $Target $before '\.json$'
}

# Installs a new environment's conda packages. After $Series, which only Linux needs, come their specifications.
function fill_environment([string]$Environment, [string]$Micromamba, [string]$List, [string]$Series) {
    Enter-EnvironmentWork $Environment
    Invoke-Micromamba (Get-Prefix $Environment) $Environment $Micromamba $List $args
    # As conda does. doctor, capture and editors find environments in this list.
    $known = "$env:USERPROFILE\.conda\environments.txt"
    try {
        New-Folder (Get-Parent $known)
        if (-not (Test-Exists $known) -or $Environment -notin [IO.File]::ReadAllLines($known)) { [IO.File]::AppendAllText($known, "$Environment`r`n") }
    } catch [IO.IOException], [UnauthorizedAccessException] { }
}
